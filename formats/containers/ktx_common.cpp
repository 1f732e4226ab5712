#include "containers/ktx_common.h"

#include "texbake/text.h"

namespace texbake {
namespace {

/// In the order of Pick.
constexpr std::string_view kSwizzleLetters = "rgba01";

std::optional<Picks> parse_swizzle(std::string_view letters) {
  Picks picks = {};
  if (letters.size() != picks.size() || letters.find_first_not_of(kSwizzleLetters) != std::string_view::npos)
    return std::nullopt;
  for (size_t c = 0; c < picks.size(); ++c) picks[c] = static_cast<Pick>(kSwizzleLetters.find(letters[c]));
  return picks;
}

/// Version 1 writes "S=r,T=d,R=i", and version 2 "rdi". Each axis has letters of its own.
void read_orientation(std::string_view text, KtxMetadata& result) {
  const auto has = [&](char letter) { return text.find(letter) != std::string_view::npos; };
  result.metadata.right_to_left = has('l');
  result.bottom_up = has('u');
  result.metadata.back_to_front = has('o');
}

}  // namespace

void write_ktx_shape(ByteWriter& header, const Shape& shape) {
  header.u32(shape.extent.width).u32(shape.extent.height).u32(shape.depth > 1 ? shape.depth : 0);
  header.u32(shape.is_array ? shape.layers : 0).u32(shape.faces).u32(shape.levels);
}

Shape read_ktx_shape(ByteReader& reader) {
  Shape shape = {.extent = {reader.count(), std::max(1, reader.count())}, .depth = std::max(1, reader.count())};
  const int layers = reader.count();
  shape.is_array = layers > 0;
  shape.layers = std::max(1, layers);
  shape.faces = std::max(1, reader.count());
  shape.levels = std::max(1, reader.count());
  return shape;
}

KtxKeys ktx_keys_of(const TextureInfo& texture, std::string_view container) {
  KtxKeys keys;
  for (const Metadata::Entry& entry : texture.metadata().entries) {
    if (entry.container.empty() || entry.container == container) keys.emplace(entry.key, entry.value);
  }
  return keys;
}

ByteWriter write_ktx_keys(const KtxKeys& keys) {
  ByteWriter section;
  for (const auto& [key, value] : keys)
    section.u32(key.size() + 1 + value.size()).text(key).u8(0).text(value).pad_to_multiple(4);
  return section;
}

std::string ktx_orientation_of(const TextureInfo& texture) {
  std::string letters = {texture.metadata().right_to_left ? 'l' : 'r', texture.labels().bottom_up ? 'u' : 'd'};
  if (texture.shape().depth > 1) letters += texture.metadata().back_to_front ? 'o' : 'i';
  return letters;
}

KtxMetadata read_ktx_keys(Bytes section, std::string_view container, Endian endian) {
  KtxMetadata result;
  ByteReader reader(section, "KTX", endian);
  while (reader.remaining() >= 4) {
    const std::string_view entry = as_text(reader.take(reader.u32()));
    reader.take(std::min(reader.remaining(), round_up(entry.size(), 4) - entry.size()));
    const size_t key_size = entry.find('\0');
    if (key_size == 0 || key_size == std::string_view::npos) continue;
    const std::string_view value = entry.substr(key_size + 1);
    const std::string_view text = value.substr(0, value.find('\0'));
    // PVRTexTool writes "KTXOrientation".
    const std::string name = to_lower(entry.substr(0, key_size));
    if (name == "ktxorientation") {
      read_orientation(text, result);
    } else if (name == "ktxswizzle") {
      result.metadata.swizzle = parse_swizzle(text);
    } else if (!name.starts_with("ktxwriter")) {
      // Each version reserves the keys that begin with KTX for itself.
      result.metadata.entries.push_back({std::string(name.starts_with("ktx") ? container : ""),
                                         std::string(entry.substr(0, key_size)), std::string(value)});
    }
  }
  return result;
}

std::string swizzle_letters(const Picks& swizzle) {
  std::string letters;
  for (const Pick pick : swizzle) letters += kSwizzleLetters.at(static_cast<size_t>(pick));
  return letters;
}

}  // namespace texbake
