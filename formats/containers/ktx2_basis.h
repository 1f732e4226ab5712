#pragma once

// How KTX 2 describes Basis Universal data, which has no Vulkan format: by its descriptor's colour model and channels.

#include "byte_io.h"
#include "texbake/formats/format_ids.h"

namespace texbake {

/// The channel id of each sample in the descriptor.
std::vector<int> basis_channels_of(const TextureInfo& texture);

/// The codec that a descriptor names. Throws Error unless that is UASTC or ETC1S.
const FormatIds& basis_ids_for(Bytes descriptor);

/// Sets the labels for sRGB and opacity, and notes channels other than RGB and RGBA.
void read_basis_descriptor(Bytes descriptor, Labels& labels, Metadata& metadata);

}  // namespace texbake
