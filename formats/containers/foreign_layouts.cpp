// Uncompressed pixels that we read but do not write: those with their channels in another order, or without the alpha
// that GPUs want beside wide samples.

#include <bit>
#include <cstring>
#include <map>
#include <mutex>

#include "containers/containers.h"
#include "containers/masks.h"

namespace texbake {
namespace {

uint32_t full_alpha(const Codec& codec) {
  constexpr uint32_t kHalfOne = 0x3C00;
  if (!codec.is_float()) return UINT32_MAX;
  return codec.layout[3].bits == 16 ? kHalfOne : std::bit_cast<uint32_t>(1.0f);
}

void append_alpha(const Texture& from, const Texture& to) {
  const size_t color_bytes = from.codec().block_bytes;
  const size_t pixel_bytes = to.codec().block_bytes;
  const uint32_t alpha = full_alpha(to.codec());
  const Bytes colors = from.bytes();
  uint8_t* pixel = to.bytes().data();
  for (size_t at = 0; at < colors.size(); at += color_bytes, pixel += pixel_bytes) {
    std::memcpy(pixel, &colors[at], color_bytes);
    std::memcpy(pixel + color_bytes, &alpha, pixel_bytes - color_bytes);
  }
}

}  // namespace

const Codec& stored_codec(const FormatIds& ids) {
  const Codec& codec = codec_named(ids.codec);
  if (!ids.foreign_layout) return codec;
  static std::mutex mutex;
  static std::map<const FormatIds*, Codec> stand_ins;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = stand_ins.try_emplace(&ids, codec);
  Codec& stand_in = entry->second;
  if (is_new) {
    const BitLayout& layout = stand_in.layout = *ids.foreign_layout;
    stand_in.block_bytes = (layout[0].bits + layout[1].bits + layout[2].bits + layout[3].bits) / 8;
    if (layout[3].bits == 0) stand_in.channels &= ~kAlpha;
  }
  return stand_in;
}

Texture in_own_layout(const Texture& texture) {
  const Codec& stored = texture.codec();
  const Codec& own = codec_named(stored.name);
  if (&stored == &own) return texture;
  const Texture converted({own, texture.shape(), texture.labels(), texture.metadata()});
  if (own.block_bytes > stored.block_bytes) {
    append_alpha(texture, converted);
  } else {
    move_fields(texture.bytes(), stored_pixels_of(stored), converted.bytes(), stored_pixels_of(own));
  }
  return converted;
}

}  // namespace texbake
