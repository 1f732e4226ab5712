#pragma once

// Cuts a surface into tiles for the block encoders, and runs those on the thread pool. Encoders see only tiles, so they
// need not know of edges, threads, repeated blocks or the rule for filler.

#include <array>
#include <cstring>
#include <functional>
#include <new>

#include "texbake/codec.h"
#include "texbake/threads.h"

namespace texbake {

inline constexpr int kTileBlocks = 1024;

/// A run of blocks in raster order. An encoder gets up to kTileBlocks at a time. Which blocks share a tile depends on
/// the picture and on the threads, so a block's bytes must depend on nothing but its pixels and the settings.
struct Tile {
  const Image& image;
  Extent block;
  int block_bytes;
  /// Blocks in a row of the surface.
  int columns;
  /// The surface's number for the tile's block 0.
  int first;
  int count;
  /// Where block 0 goes.
  uint8_t* output = nullptr;
  /// Nobody needs the colour of texels whose alpha is 0. Encoders heed this, and not the settings from which it
  /// follows.
  bool ignores_clear_color = false;

  /// Copies the pixels of the tile's block `index` to rows `pitch` bytes apart. Edge pixels fill what lies outside.
  void copy_block(int index, uint8_t* destination, size_t pitch) const;
  /// Copies all blocks in that way, one after another and without gaps.
  void copy_blocks(uint8_t* destination) const;
};

/// Runs `encode_tile` over a surface on the thread pool, and reports progress. Repeated blocks may be left out.
void encode_tiles(const Image& image, Extent block, int block_bytes, const EncodeSettings& settings,
                  MutableBytes blocks, const std::function<void(const Tile&)>& encode_tile);

/// Completes a codec of 4x4 blocks with an encoder that works tile by tile.
Codec with_tile_encoder(Codec codec, std::function<void(const Tile&, const EncodeSettings&)> encode_tile);

/// The pixels of a 4x4 block, row by row.
template <class Sample, int kChannels>
using BlockPixels = std::array<std::array<Sample, kChannels>, 16>;

/// Copies blocks that lie side by side into an image, from the pixel (left, top) on and as far as the image reaches.
template <class Pixel>
void paste_blocks(const std::array<Pixel, 16>* blocks, int count, int left, int top, Image& image) {
  const int width = std::min(4 * count, image.width() - left);
  for (int y = 0; y < std::min(4, image.height() - top); ++y) {
    Pixel* const row = image.mutable_row<Pixel>(top + y) + left;
    for (int i = 0; i < width / 4; ++i) std::memcpy(row + 4 * i, &blocks[i][4 * y], 4 * sizeof(Pixel));
    for (int x = width / 4 * 4; x < width; ++x) row[x] = blocks[x / 4][4 * y + x % 4];
  }
}

/// Decodes a surface of 4x4 blocks on the thread pool. `decode_block` takes a block's address and returns BlockPixels.
template <class DecodeBlock>
Image decode_blocks(Bytes blocks, int block_bytes, Extent extent, DecodeBlock decode_block) {
  using Pixels = decltype(decode_block(blocks.data()));
  using Pixel = typename Pixels::value_type;
  constexpr size_t kSampleBytes = sizeof(typename Pixel::value_type);
  // Reading whole rows of pixels that were only just written byte by byte would stall the processor.
  constexpr int kBatch = 16;
  Image image(extent, std::tuple_size_v<Pixel>, static_cast<SampleType>(kSampleBytes / 2));
  const int columns = (extent.width + 3) / 4;
  parallel_rows(columns * 16, (extent.height + 3) / 4, [&](int first, int end) {
    std::array<Pixels, kBatch> batch;
    for (int row = first; row < end; ++row) {
      for (int column = 0; column < columns; column += kBatch) {
        const uint8_t* const bytes = &blocks[(static_cast<size_t>(row) * columns + column) * block_bytes];
        const int count = std::min(kBatch, columns - column);
        for (int i = 0; i < count; ++i) new (&batch[i]) Pixels(decode_block(bytes + i * block_bytes));
        paste_blocks(batch.data(), count, 4 * column, 4 * row, image);
      }
    }
  });
  return image;
}

}  // namespace texbake
