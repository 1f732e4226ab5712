#pragma once

#include <array>
#include <cstring>
#include <functional>

#include "texbake/codec.h"
#include "texbake/threads.h"

namespace texbake {

/// Tiles have the same size on every machine, so that a decision taken per tile gives the same bytes everywhere.
inline constexpr int kTileBlocks = 1024;

/// A run of up to kTileBlocks blocks in raster order: the work of one task.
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
  uint8_t* output;

  /// Copies the pixels of the tile's block `index` to rows `pitch` bytes apart. Edge pixels fill what lies outside.
  void copy_block(int index, uint8_t* destination, size_t pitch) const;
  /// Copies all blocks in that way, one after another and without gaps.
  void copy_blocks(uint8_t* destination) const;
};

/// Runs `encode_tile` over a surface on the thread pool, and reports progress.
void encode_tiles(const Image& image, Extent block, int block_bytes, const EncodeSettings& settings,
                  MutableBytes blocks, const std::function<void(const Tile&)>& encode_tile);

/// Completes a codec of 4x4 blocks with an encoder that works tile by tile.
Codec with_tile_encoder(Codec codec, std::function<void(const Tile&, const EncodeSettings&)> encode_tile);

/// The pixels of a 4x4 block, row by row.
template <class Sample, int kChannels>
using BlockPixels = std::array<std::array<Sample, kChannels>, 16>;

/// Decodes a surface of 4x4 blocks on the thread pool. `decode_block` takes a block's address and returns BlockPixels.
template <class DecodeBlock>
Image decode_blocks(Bytes blocks, int block_bytes, Extent extent, DecodeBlock decode_block) {
  using Pixel = typename decltype(decode_block(blocks.data()))::value_type;
  constexpr size_t kSampleBytes = sizeof(typename Pixel::value_type);
  Image image(extent, std::tuple_size_v<Pixel>, static_cast<SampleType>(kSampleBytes / 2));
  const int columns = (extent.width + 3) / 4;
  parallel_rows(columns * 16, (extent.height + 3) / 4, [&](int first, int end) {
    for (int row = first; row < end; ++row) {
      const int height = std::min(4, extent.height - row * 4);
      for (int column = 0; column < columns; ++column) {
        const auto pixels = decode_block(&blocks[(static_cast<size_t>(row) * columns + column) * block_bytes]);
        const int width = std::min(4, extent.width - column * 4);
        for (int y = 0; y < height; ++y) {
          Pixel* destination = image.mutable_row<Pixel>(row * 4 + y) + column * 4;
          if (width == 4) {
            std::memcpy(destination, &pixels[y * 4], 4 * sizeof(Pixel));
          } else {
            std::memcpy(destination, &pixels[y * 4], width * sizeof(Pixel));
          }
        }
      }
    }
  });
  return image;
}

}  // namespace texbake
