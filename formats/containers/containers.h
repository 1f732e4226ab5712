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

/// Shows a lone channel as luminance.
inline constexpr Picks kGreySwizzle = {Pick::Red, Pick::Red, Pick::Red, Pick::One};

/// The codec as the row's files store it. For a FormatIds::foreign_layout that is a stand-in which only gives sizes.
const Codec& stored_codec(const FormatIds& ids);
/// Turns a stand-in's pixels into the real codec's. Other textures are returned as they are.
Texture in_own_layout(const Texture& texture);

/// Some writers count levels past 1x1. Throws Error if the shape is impossible in any other way.
void drop_impossible_levels(const Codec& codec, Shape& shape, std::string_view kind, Reading& reading);
/// For files that store the largest level first. Throws Error unless the levels that are wanted are whole.
void drop_missing_levels(Shape& shape, std::string_view kind, Reading& reading,
                         const std::function<bool(const Shape&)>& is_whole);
/// The same, where the rest of the file holds the levels with nothing between them.
void drop_missing_levels(const ByteReader& reader, const FormatIds& ids, Shape& shape, std::string_view kind,
                         Reading& reading);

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
