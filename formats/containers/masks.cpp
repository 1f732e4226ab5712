#include "containers/masks.h"

#include <algorithm>
#include <bit>

namespace texbake {
namespace {

/// How well a codec stands in for stored pixels, best first.
enum class Match : uint8_t { Exact, SameWidths, AddsAlpha, None };

Match match(const Codec& codec, const StoredPixels& pixels) {
  const BitLayout& layout = pixels.layout;
  if (stored_pixels_of(codec) == pixels) return Match::Exact;
  if ((codec.layout[0] == codec.layout[1]) != (layout[0] == layout[1])) return Match::None;
  for (size_t c = 0; c < 3; ++c) {
    if (codec.layout[c].bits != layout[c].bits) return Match::None;
  }
  if (codec.layout[3].bits == layout[3].bits) return Match::SameWidths;
  return layout[3].bits == 0 && layout[0].bits > 0 ? Match::AddsAlpha : Match::None;
}

}  // namespace

uint32_t mask_of(BitField field) { return static_cast<uint32_t>(field.max_code() << field.shift); }

BitField field_of(uint32_t mask) {
  return mask == 0 ? BitField() : BitField{std::countr_zero(mask), std::popcount(mask)};
}

const FormatIds* find_matching_ids(const StoredPixels& pixels, Numeric numeric) {
  for (const Match wanted : {Match::Exact, Match::SameWidths, Match::AddsAlpha}) {
    for (const Codec* codec : all_codecs()) {
      const bool is_candidate = !codec->is_compressed() && codec->numeric == numeric && codec->block_bytes <= 4;
      if (is_candidate && match(*codec, pixels) == wanted) return &format_ids_of(*codec);
    }
  }
  return nullptr;
}

void move_fields(Bytes source, const StoredPixels& from, MutableBytes destination, const StoredPixels& to) {
  if (from == to) {
    std::copy(source.begin(), source.end(), destination.begin());
    return;
  }
  std::array<uint32_t, 4> masks;
  uint32_t missing = 0;
  for (size_t c = 0; c < 4; ++c) {
    masks[c] = static_cast<uint32_t>(from.layout[c].max_code());
    if (from.layout[c].bits == 0) missing |= mask_of(to.layout[c]);
  }
  for (size_t i = 0; i < source.size() / from.bytes; ++i) {
    uint32_t pixel = 0;
    for (int b = 0; b < from.bytes; ++b) pixel |= uint32_t{source[i * from.bytes + b]} << 8 * b;
    uint32_t moved = missing;
    for (size_t c = 0; c < 4; ++c) moved |= (pixel >> from.layout[c].shift & masks[c]) << to.layout[c].shift;
    for (int b = 0; b < to.bytes; ++b) destination[i * to.bytes + b] = static_cast<uint8_t>(moved >> 8 * b);
  }
}

}  // namespace texbake
