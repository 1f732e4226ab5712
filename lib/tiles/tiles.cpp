#include "tiles/tiles.h"

#include <algorithm>
#include <utility>

namespace texbake {
namespace {

/// With the size known at compile time, each row is one or two moves instead of a call.
template <size_t kRowBytes>
void copy_four_rows(const uint8_t* source, size_t source_pitch, uint8_t* destination, size_t pitch) {
  for (size_t y = 0; y < 4; ++y) std::memcpy(destination + y * pitch, source + y * source_pitch, kRowBytes);
}

}  // namespace

void Tile::copy_block(int index, uint8_t* destination, size_t pitch) const {
  const int left = (first + index) % columns * block.width;
  const int top = (first + index) / columns * block.height;
  const size_t pixel_bytes = image.pixel_bytes();
  const int inside = std::min(block.width, image.width() - left);
  if (inside == block.width && block.height == 4 && top + 4 <= image.height()) {
    const uint8_t* source = image.row(top) + left * pixel_bytes;
    switch (inside * pixel_bytes) {
      case 4: return copy_four_rows<4>(source, image.pitch(), destination, pitch);
      case 12: return copy_four_rows<12>(source, image.pitch(), destination, pitch);
      case 16: return copy_four_rows<16>(source, image.pitch(), destination, pitch);
      default: break;
    }
  }
  for (int y = 0; y < block.height; ++y, destination += pitch) {
    const uint8_t* source = image.row(std::min(top + y, image.height() - 1)) + left * pixel_bytes;
    std::memcpy(destination, source, inside * pixel_bytes);
    for (int x = inside; x < block.width; ++x) {
      std::memcpy(destination + x * pixel_bytes, source + (inside - 1) * pixel_bytes, pixel_bytes);
    }
  }
}

void Tile::copy_blocks(uint8_t* destination) const {
  const size_t row_bytes = block.width * image.pixel_bytes();
  const size_t pitch = image.pitch();
  const int height = block.height;
  // Rows are copied in whole pieces of 16 bytes, and what spills over is overwritten by the next row or block.
  const int safe_columns = static_cast<int>((std::max<size_t>(image.row_bytes(), 16) - 16) / row_bytes);
  const int safe_count = count - 1;
  for (int index = 0, column = first % columns, top = first / columns * height; index < count; ++index) {
    if (column < safe_columns && top + height <= image.height() && index < safe_count) {
      const uint8_t* source = image.row(top) + column * row_bytes;
      for (int y = 0; y < height; ++y) {
        for (size_t at = 0; at < row_bytes; at += 16)
          std::memcpy(destination + y * row_bytes + at, source + y * pitch + at, 16);
      }
    } else {
      copy_block(index, destination, row_bytes);
    }
    destination += height * row_bytes;
    if (++column == columns) {
      column = 0;
      top += height;
    }
  }
}

void encode_tiles(const Image& image, Extent block, int block_bytes, const EncodeSettings& settings,
                  MutableBytes blocks, const std::function<void(const Tile&)>& encode_tile) {
  const int columns = (image.width() + block.width - 1) / block.width;
  const int total = columns * ((image.height() + block.height - 1) / block.height);
  parallel_for((total + kTileBlocks - 1) / kTileBlocks, [&](size_t i) {
    const int first = static_cast<int>(i) * kTileBlocks;
    const int count = std::min(kTileBlocks, total - first);
    encode_tile({image, block, block_bytes, columns, first, count, &blocks[static_cast<size_t>(first) * block_bytes]});
    if (settings.progress) settings.progress(count * block.area());
  });
}

Codec with_tile_encoder(Codec codec, std::function<void(const Tile&, const EncodeSettings&)> encode_tile) {
  codec.encode = [block_bytes = codec.block_bytes, encode_tile = std::move(encode_tile)](
                     const Image& image, const EncodeSettings& settings, MutableBytes blocks) {
    encode_tiles(image, {4, 4}, block_bytes, settings, blocks, [&](const Tile& tile) { encode_tile(tile, settings); });
  };
  return codec;
}

}  // namespace texbake
