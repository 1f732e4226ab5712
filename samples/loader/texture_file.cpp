#include "texture_file.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <string_view>

namespace {

using Bytes = std::span<const uint8_t>;

constexpr uint32_t kGlRgba = 0x1908, kGlUnsignedByte = 0x1401;
constexpr uint32_t kNone = ~0u;

/// A pixel format, and what the containers other than KTX call it. Add a row for each that your game uses.
struct Format {
  uint32_t gl;
  uint32_t gl_srgb;
  int block_width;
  int block_height;
  size_t block_bytes;
  /// PVRTC levels have at least two blocks each way.
  int min_blocks;
  uint32_t pvr2;
  uint64_t pvr3;
  std::string_view fourcc;
  uint32_t dxgi;
};

constexpr auto kFormats = std::to_array<Format>({
    {0x8C03, 0x8A56, 8, 4, 8, 2, 0x18, 1, "", kNone},                // PVRTC, 2 bits, RGBA
    {0x8C01, 0x8A54, 8, 4, 8, 2, kNone, 0, "", kNone},               // PVRTC, 2 bits, RGB
    {0x8C02, 0x8A57, 4, 4, 8, 2, 0x19, 3, "", kNone},                // PVRTC, 4 bits, RGBA
    {0x8C00, 0x8A55, 4, 4, 8, 2, kNone, 2, "", kNone},               // PVRTC, 4 bits, RGB
    {0x9274, 0x9275, 4, 4, 8, 1, 0x36, 6, "", kNone},                // ETC1, which is valid ETC2
    {0x9274, 0x9275, 4, 4, 8, 1, kNone, 22, "", kNone},              // ETC2
    {0x9278, 0x9279, 4, 4, 16, 1, kNone, 23, "", kNone},             // ETC2 with alpha
    {0x83F1, 0x8C4D, 4, 4, 8, 1, 0x20, 7, "DXT1", 71},               // BC1
    {0x83F3, 0x8C4F, 4, 4, 16, 1, 0x24, 11, "DXT5", 77},             // BC3
    {0x8DBD, 0x8DBD, 4, 4, 16, 1, kNone, 13, "BC5U", 83},            // BC5
    {0x8E8C, 0x8E8D, 4, 4, 16, 1, kNone, 15, "", 98},                // BC7
    {0x8058, 0x8C43, 1, 1, 4, 1, 0x12, 0x0808080861626772, "", 28},  // RGBA8
});

void require(bool condition, const char* problem) {
  if (!condition) throw std::runtime_error(problem);
}

Bytes slice(Bytes file, size_t offset, size_t size) {
  require(offset <= file.size() && size <= file.size() - offset, "the file is cut short");
  return file.subspan(offset, size);
}

/// All three containers are little-endian, like every CPU that has these GPUs.
uint32_t u32(Bytes file, size_t offset) {
  uint32_t value = 0;
  std::memcpy(&value, slice(file, offset, sizeof value).data(), sizeof value);
  return value;
}

bool has_text(Bytes file, size_t offset, std::string_view text) {
  return !text.empty() && offset + text.size() <= file.size() &&
         std::memcmp(&file[offset], text.data(), text.size()) == 0;
}

template <class Test>
const Format& find_format(Test test) {
  const auto* format = std::find_if(kFormats.begin(), kFormats.end(), test);
  require(format != kFormats.end(), "this loader does not know the pixel format");
  return *format;
}

/// Each level is half the size of the one before, but never less than 1. They have no data yet.
std::vector<TextureLevel> level_sizes(uint32_t width, uint32_t height, uint32_t count) {
  require(width >= 1 && width <= 32768 && height >= 1 && height <= 32768 && count <= 16, "the size is out of range");
  std::vector<TextureLevel> levels;
  for (uint32_t i = 0; i < std::max(1u, count); ++i) {
    levels.push_back({std::max(1, static_cast<int>(width >> i)), std::max(1, static_cast<int>(height >> i))});
  }
  return levels;
}

/// In PVR and DDS the levels follow each other without a gap, and their lengths must be worked out.
TextureFile packed_texture(Bytes file, size_t offset, const Format& format, bool srgb,
                           std::vector<TextureLevel> levels) {
  for (TextureLevel& level : levels) {
    const int columns = std::max(format.min_blocks, (level.width + format.block_width - 1) / format.block_width);
    const int rows = std::max(format.min_blocks, (level.height + format.block_height - 1) / format.block_height);
    level.data = slice(file, offset, format.block_bytes * columns * rows);
    offset += level.data.size();
  }
  const bool is_plain = format.block_width == 1;
  return {srgb ? format.gl_srgb : format.gl, is_plain ? kGlRgba : 0, is_plain ? kGlUnsignedByte : 0, std::move(levels)};
}

constexpr const char* kNot2d = "this loader takes only plain 2D textures";

TextureFile parse_pvr2(Bytes file) {
  require(u32(file, 48) <= 1, kNot2d);
  const Format& format = find_format([&](const Format& f) { return f.pvr2 == (u32(file, 16) & 0xFF); });
  // This header does not count the top level.
  return packed_texture(file, 52, format, false, level_sizes(u32(file, 8), u32(file, 4), u32(file, 12) + 1));
}

TextureFile parse_pvr3(Bytes file) {
  require(u32(file, 32) == 1 && u32(file, 36) == 1 && u32(file, 40) == 1, kNot2d);
  const uint64_t id = u32(file, 8) | uint64_t{u32(file, 12)} << 32;
  const bool is_signed = u32(file, 20) % 2 == 1;
  const Format& format = find_format([&](const Format& f) { return f.pvr3 == id && !is_signed; });
  const size_t metadata_bytes = u32(file, 48);
  return packed_texture(file, 52 + metadata_bytes, format, u32(file, 16) == 1,
                        level_sizes(u32(file, 28), u32(file, 24), u32(file, 44)));
}

TextureFile parse_dds(Bytes file) {
  const bool is_dx10 = has_text(file, 84, "DX10");
  require(u32(file, 112) == 0 && (!is_dx10 || u32(file, 140) == 1), kNot2d);
  // The number of an sRGB format follows that of its linear twin.
  const uint32_t dxgi = is_dx10 ? u32(file, 128) : 0;
  const Format& format = find_format([&](const Format& f) {
    if (!is_dx10) return has_text(file, 84, f.fourcc);
    return f.dxgi != kNone && (dxgi == f.dxgi || (dxgi == f.dxgi + 1 && f.gl_srgb != f.gl));
  });
  return packed_texture(file, is_dx10 ? 148 : 128, format, is_dx10 && dxgi != format.dxgi,
                        level_sizes(u32(file, 16), u32(file, 12), u32(file, 28)));
}

/// KTX holds OpenGL's own numbers and each level's length, so every compressed format loads without a table.
TextureFile parse_ktx(Bytes file) {
  require(u32(file, 12) == 0x04030201, "the file is big-endian");
  require(u32(file, 44) == 0 && u32(file, 48) == 0 && u32(file, 52) == 1, kNot2d);
  TextureFile texture = {u32(file, 28), u32(file, 24), u32(file, 16),
                         level_sizes(u32(file, 36), u32(file, 40), u32(file, 56))};
  const bool is_plain = texture.type != 0;
  require(!is_plain || (texture.format == kGlRgba && texture.type == kGlUnsignedByte),
          "this loader does not know the pixel format");
  size_t offset = size_t{64} + u32(file, 60);
  for (TextureLevel& level : texture.levels) {
    level.data = slice(file, offset + 4, u32(file, offset));
    // OpenGL checks the length of compressed data only.
    require(!is_plain || level.data.size() == size_t{4} * level.width * level.height, "a level has the wrong length");
    offset += 4 + level.data.size();
  }
  return texture;
}

}  // namespace

TextureFile parse_texture(Bytes file) {
  if (has_text(file, 0, "\xABKTX 11")) return parse_ktx(file);
  if (has_text(file, 0, "DDS ")) return parse_dds(file);
  if (has_text(file, 0, "PVR\x03")) return parse_pvr3(file);
  require(has_text(file, 44, "PVR!"), "the file is no .pvr, .ktx or .dds texture");
  return parse_pvr2(file);
}
