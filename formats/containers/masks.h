#pragma once

// Uncompressed pixels whose bits a container orders differently than our codec does.

#include "texbake/formats/format_ids.h"

namespace texbake {

struct StoredPixels {
  BitLayout layout;
  int bytes = 0;

  bool operator==(const StoredPixels&) const = default;
};

inline StoredPixels stored_pixels_of(const Codec& codec) { return {codec.layout, codec.block_bytes}; }

uint32_t mask_of(BitField field);
BitField field_of(uint32_t mask);

/// The row of the codec with this layout, or else with the same field widths. Null if there is none.
const FormatIds* find_matching_ids(const StoredPixels& pixels, Numeric numeric);

/// Moves each field of every pixel, of up to four bytes. A field that the source lacks gets all its bits set.
/// Data that is laid out alike, as blocks are, is copied.
void move_fields(Bytes source, const StoredPixels& from, MutableBytes destination, const StoredPixels& to);

}  // namespace texbake
