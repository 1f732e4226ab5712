#pragma once

#include "containers/containers.h"

namespace texbake {

/// A KTX 2 file's data format descriptor, as the Khronos Data Format Specification lays it out.
ByteWriter data_format_descriptor(const TextureInfo& texture, const FormatIds& ids);

/// Adds what only the descriptor says.
void read_descriptor(Bytes descriptor, Labels& labels, Metadata& metadata);

}  // namespace texbake
