#include "tiles/tiles.h"

#include <algorithm>
#include <utility>

#include "tiles/distinct_blocks.h"
#include "tiles/filler.h"

namespace texbake {
namespace {

/// Faster levels encode a block in about the time that it takes to look for a copy of it.
constexpr int kLeastQualityForRepeats = 4;
/// The last run of a surface may be half as long again.
constexpr int kLongestRun = 8 * kTileBlocks;

/// With the size known at compile time, each row is one or two moves instead of a call.
template <size_t kRowBytes>
void copy_four_rows(const uint8_t* source, size_t source_pitch, uint8_t* destination, size_t pitch) {
  for (size_t y = 0; y < 4; ++y) std::memcpy(destination + y * pitch, source + y * source_pitch, kRowBytes);
}

/// Small sprites and their mipmaps have many blocks that overhang an edge. This spares them a call for each pixel.
void copy_rgba_edge(const Image& image, int left, int top, Extent block, uint8_t* destination, size_t pitch) {
  for (int y = 0; y < block.height; ++y, destination += pitch) {
    const uint8_t* const row = image.row(std::min(top + y, image.height() - 1));
    for (int x = 0; x < block.width; ++x)
      std::memcpy(destination + size_t{4} * x, row + size_t{4} * std::min(left + x, image.width() - 1), 4);
  }
}

/// `row_bytes` and `height` are those of a block. As constants, they make its loops four moves.
void copy_run(const Tile& tile, auto row_bytes, auto height, uint8_t* destination) {
  const Image image = tile.image;
  // Rows are copied in whole pieces of 16 bytes, and what spills over is overwritten by the next row or block.
  const int safe_columns = static_cast<int>((std::max<size_t>(image.row_bytes(), 16) - 16) / row_bytes);
  const int columns = tile.columns;
  const int count = tile.count;
  for (int index = 0, column = tile.first % columns, top = tile.first / columns * height; index < count; ++index) {
    if (column < safe_columns && top + height <= image.height() && index + 1 < count) {
      const uint8_t* source = image.row(top) + column * row_bytes;
      for (int y = 0; y < height; ++y) {
        for (size_t at = 0; at < row_bytes; at += 16)
          std::memcpy(destination + y * row_bytes + at, source + y * image.pitch() + at, 16);
      }
    } else {
      tile.copy_block(index, destination, row_bytes);
    }
    destination += height * row_bytes;
    if (++column == columns) {
      column = 0;
      top += height;
    }
  }
}

}  // namespace

void Tile::copy_block(int index, uint8_t* destination, size_t pitch) const {
  const int number = first + index;
  // Many tiles are one row of blocks, which spares the division.
  const int row = number < columns ? 0 : number / columns;
  const int left = (number - row * columns) * block.width;
  const int top = row * block.height;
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
  if (pixel_bytes == 4 && (inside < block.width || block.width == 4))
    return copy_rgba_edge(image, left, top, block, destination, pitch);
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
  if (row_bytes == 16 && block.height == 4) {
    copy_run(*this, std::integral_constant<size_t, 16>(), std::integral_constant<int, 4>(), destination);
  } else {
    copy_run(*this, row_bytes, block.height, destination);
  }
}

void encode_tiles(const Image& image, Extent block, int block_bytes, const EncodeSettings& settings,
                  MutableBytes blocks, const std::function<void(const Tile&)>& encode_tile) {
  const int columns = (image.width() + block.width - 1) / block.width;
  const int total = columns * ((image.height() + block.height - 1) / block.height);
  const bool filler_yields = settings.filler_yields && may_have_filler(image);
  // Long runs have more repeats, and short ones keep more threads busy.
  const int run_blocks = std::clamp(total / (thread_count() * kTileBlocks) * kTileBlocks, kTileBlocks, kLongestRun);
  const int run_count = std::max(1, (total + run_blocks / 2 - 1) / run_blocks);
  parallel_for(run_count, [&](size_t i) {
    const auto blocks_from = [&](int first, int count) -> Tile {
      uint8_t* const output = &blocks[static_cast<size_t>(first) * block_bytes];
      return {image, block, block_bytes, columns, first, count, output, settings.alpha_is_opacity};
    };
    const int first = static_cast<int>(i) * run_blocks;
    const int end = static_cast<int>(i) + 1 == run_count ? total : first + run_blocks;
    const Tile run = blocks_from(first, end - first);
    // At the fastest levels, looking for repeats takes as long as encoding them.
    const bool sorts_filler_first = filler_yields && settings.quality > kMinQuality + 1;
    if (sorts_filler_first || (settings.quality >= kLeastQualityForRepeats && has_repeats(run))) {
      encode_distinct_blocks(run, filler_yields ? std::optional(settings.filler_color) : std::nullopt, encode_tile);
    } else {
      for (int at = first; at < end; at += kTileBlocks) encode_tile(blocks_from(at, std::min(kTileBlocks, end - at)));
      if (filler_yields) redo_blocks_with_filler(run, settings.filler_color, encode_tile);
    }
    if (settings.progress) settings.progress(run.count * block.area());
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
