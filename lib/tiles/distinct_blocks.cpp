#include "tiles/distinct_blocks.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "tiles/filler.h"

namespace texbake {
namespace {

size_t pixel_bytes_of_block(const Tile& tile) { return tile.block.area() * tile.image.pixel_bytes(); }

Tile part_of(const Tile& run, int first, int count) {
  Tile part = run;
  part.first += first;
  part.count = count;
  return part;
}

uint64_t word_at(const uint8_t* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
}

/// Takes 16 bytes or more.
uint64_t hash_of(const uint8_t* pixels, auto size) {
  constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;
  uint64_t hash = word_at(pixels + size - 8);
  for (size_t at = 0; at + 8 < size; at += 8) hash = std::rotl(hash, 23) + word_at(pixels + at) * kOdd;
  return (hash ^ hash >> 29) * kOdd;
}

bool has_usual_blocks(const Tile& tile) {
  return tile.block == Extent{4, 4} && tile.image.channels() == 4 && tile.image.type() == SampleType::U8;
}

/// A quick first test for filler in the usual kind of block, 4x4 RGBA.
bool is_partly_clear(const uint8_t* pixels, size_t pitch) {
  // The top bit of each alpha byte, in two pixels.
  constexpr uint64_t kTopBits = 0x8000000080000000;
  constexpr uint64_t kLowerBits = 0x7F0000007F000000;
  uint64_t all_show = kTopBits;
  uint64_t any_shows = 0;
  for (size_t i = 0; i < 8; ++i) {
    const uint64_t pair = word_at(pixels + i / 2 * pitch + i % 2 * 8);
    const uint64_t shows = ((pair & kLowerBits) + kLowerBits) | pair;
    all_show &= shows;
    any_shows |= shows;
  }
  return all_show != kTopBits && (any_shows & kTopBits) != 0;
}

/// Finds, for each block of a run, an original: the block itself, or an earlier one with the same pixels. `Size` is the
/// type of a block's size in bytes, which may be a constant.
template <class Size>
class Originals {
 public:
  Originals(const Tile& run, Size size, std::optional<uint32_t> filler_color)
      : run_(run),
        filler_color_(filler_color),
        size_(size),
        is_usual_(has_usual_blocks(run)),
        place_bits_(static_cast<int>(std::bit_width(static_cast<unsigned>(run.count))) + 1),
        pixels_((run.count + kPiece) * size_ + kSpill),
        places_(size_t{1} << place_bits_, -1),
        numbers_(run.count) {
    blocks_.reserve(run.count);
    for (int first = 0; first < run.count; first += kPiece) add_piece(first, std::min(kPiece, run.count - first));
  }

  int of(int block) const { return blocks_[numbers_[block]]; }
  const std::vector<int16_t>& with_filler() const { return with_filler_; }
  const std::vector<int16_t>& without_filler() const { return without_filler_; }

 private:
  /// Blocks are read this many at a time, which stay in the cache.
  static constexpr int kPiece = 64;
  static constexpr size_t kSpill = 16;

  uint8_t* pixels_of(size_t number) { return pixels_.data() + number * size_; }

  /// Unlike memcmp, this needs no call if the size is a constant.
  bool are_equal(const uint8_t* a, const uint8_t* b) const {
    uint64_t differences = word_at(a + size_ - 8) ^ word_at(b + size_ - 8);
    for (size_t at = 0; at + 8 < size_; at += 8) differences |= word_at(a + at) ^ word_at(b + at);
    return differences == 0;
  }

  void add_piece(int first, int count) {
    uint8_t* pixels = pixels_of(blocks_.size());
    part_of(run_, first, count).copy_blocks(pixels);
    for (int block = first; block < first + count; ++block, pixels += size_) {
      const bool repeats_last = block > 0 && are_equal(pixels, pixels_of(numbers_[block - 1]));
      numbers_[block] = repeats_last ? numbers_[block - 1] : find_or_add(block, {pixels, size_});
    }
  }

  /// Two blocks that want the same place only cost a missed repeat.
  int16_t find_or_add(int block, Bytes pixels) {
    int16_t& number = places_[hash_of(pixels.data(), size_) >> (64 - place_bits_)];
    if (number >= 0 && are_equal(pixels.data(), pixels_of(number))) return number;
    number = static_cast<int16_t>(blocks_.size());
    blocks_.push_back(static_cast<int16_t>(block));
    const bool yields = filler_color_ && (!is_usual_ || is_partly_clear(pixels.data(), 16)) &&
                        has_filler(pixels, run_.image.channels(), *filler_color_);
    (yields ? with_filler_ : without_filler_).push_back(blocks_.back());
    std::memmove(pixels_of(number), pixels.data(), size_);
    return number;
  }

  const Tile& run_;
  std::optional<uint32_t> filler_color_;
  Size size_;
  bool is_usual_;
  int place_bits_;
  /// The originals, numbered in the order in which they were found: their pixels, and which blocks they are.
  Buffer pixels_;
  std::vector<int16_t> blocks_;
  /// Numbers by hash, and by block.
  std::vector<int16_t> places_;
  std::vector<int16_t> numbers_;
  std::vector<int16_t> with_filler_;
  std::vector<int16_t> without_filler_;
};

void copy_encoded(const uint8_t* from, uint8_t* to, size_t block_bytes) {
  // A size that the compiler knows spares a call.
  if (block_bytes == 16) {
    std::memcpy(to, from, 16);
  } else {
    std::memcpy(to, from, block_bytes);
  }
}

/// Lays the listed blocks side by side, in as few tiles as will hold them.
void encode_listed(const Tile& run, std::span<const int16_t> blocks, bool ignores_clear_color,
                   const std::function<void(const Tile&)>& encode_tile) {
  const size_t block_bytes = run.block_bytes;
  const size_t row_bytes = static_cast<size_t>(run.block.width) * run.image.pixel_bytes();
  for (size_t tiles = (blocks.size() + kTileBlocks - 1) / kTileBlocks; tiles > 0; --tiles) {
    const int count = static_cast<int>((blocks.size() + tiles - 1) / tiles);
    Image strip({count * run.block.width, run.block.height}, run.image.channels(), run.image.type());
    for (int i = 0; i < count; ++i) run.copy_block(blocks[i], strip.mutable_row(0) + i * row_bytes, strip.pitch());
    Buffer encoded(count * block_bytes);
    encode_tile({strip, run.block, run.block_bytes, count, 0, count, encoded.data(), ignores_clear_color});
    for (int i = 0; i < count; ++i)
      copy_encoded(encoded.data() + i * block_bytes, run.output + blocks[i] * block_bytes, block_bytes);
    blocks = blocks.subspan(count);
  }
}

template <class Size>
void encode_originals(const Tile& run, const Originals<Size>& originals,
                      const std::function<void(const Tile&)>& encode_tile) {
  encode_listed(run, originals.with_filler(), true, encode_tile);
  encode_listed(run, originals.without_filler(), run.ignores_clear_color, encode_tile);
  const size_t block_bytes = run.block_bytes;
  for (int block = 0; block < run.count; ++block) {
    const int original = originals.of(block);
    if (original != block)
      copy_encoded(run.output + original * block_bytes, run.output + block * block_bytes, block_bytes);
  }
}

std::vector<int16_t> blocks_with_filler(const Tile& run, uint32_t filler_color) {
  const Image& image = run.image;
  const bool is_usual = has_usual_blocks(run);
  std::vector<int16_t> found;
  std::vector<uint8_t> pixels(pixel_bytes_of_block(run));
  for (int index = 0; index < run.count;) {
    const int top = (run.first + index) / run.columns * run.block.height;
    const uint8_t* const row = image.row(top);
    const size_t pitch = image.pitch();
    const int whole_columns = is_usual && top + 4 <= image.height() ? image.width() / 4 : 0;
    for (int column = (run.first + index) % run.columns; column < run.columns && index < run.count; ++column, ++index) {
      if (column < whole_columns && !is_partly_clear(row + size_t{16} * column, pitch)) continue;
      run.copy_block(index, pixels.data(), pixels.size() / run.block.height);
      if (has_filler(pixels, image.channels(), filler_color)) found.push_back(static_cast<int16_t>(index));
    }
  }
  return found;
}

}  // namespace

void redo_blocks_with_filler(const Tile& run, uint32_t filler_color,
                             const std::function<void(const Tile&)>& encode_tile) {
  encode_listed(run, blocks_with_filler(run, filler_color), true, encode_tile);
}

bool has_repeats(const Tile& run) {
  // A prime, so that the samples do not line up in one column.
  constexpr int kStride = 61;
  const size_t size = pixel_bytes_of_block(run);
  Buffer pair(2 * size);
  for (int block = 0; block + 2 <= run.count; block += kStride) {
    part_of(run, block, 2).copy_blocks(pair.data());
    if (std::memcmp(pair.data(), pair.data() + size, size) == 0) return true;
  }
  return false;
}

void encode_distinct_blocks(const Tile& run, std::optional<uint32_t> filler_color,
                            const std::function<void(const Tile&)>& encode_tile) {
  if (has_usual_blocks(run)) {
    encode_originals(run, Originals(run, std::integral_constant<size_t, 64>(), filler_color), encode_tile);
  } else {
    encode_originals(run, Originals(run, pixel_bytes_of_block(run), filler_color), encode_tile);
  }
}

}  // namespace texbake
