#pragma once

// What the files in this folder share. Each describes one container, and registry.cpp lists them.

#include "byte_io.h"
#include "texbake/error.h"
#include "texbake/formats/container.h"

namespace texbake {

Container dds_container();
Container ktx_container();
Container ktx2_container();
Container pvr2_container();
Container pvr3_container();
Container astc_container();
Container pkm_container();
Container raw_container();

/// Allocates a texture for a reader, with the labels that its codec implies.
Texture texture_to_fill(const FormatIds& ids, const Shape& shape, Labels labels, Metadata metadata = {});
/// The same, once sure that the rest of the file is long enough to fill it.
Texture texture_to_fill(const ByteReader& reader, const FormatIds& ids, const Shape& shape, Labels labels,
                        Metadata metadata = {});

/// Copies the reader's next bytes.
void fill(MutableBytes destination, ByteReader& reader);

/// For containers with one id for BC1: makes the texture bc1a if any block has a hole.
Texture with_holes_detected(const Texture& texture);

/// Completes the label, for floats and for blocks that turn out to be HDR.
Texture with_hdr_detected(const Texture& texture);

/// The order of DDS and legacy PVR, in which each layer and face has its whole chain of levels.
std::vector<SurfaceIndex> surfaces_by_chain(const Shape& shape);

}  // namespace texbake
