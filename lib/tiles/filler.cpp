#include "tiles/filler.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "tiles/tiles.h"

namespace texbake {
namespace {

/// A block's texels as whole numbers, with alpha in the top byte. A clear texel's number is thus its colour.
/// With a number of texels that the compiler knows, its loops become a few vector instructions.
template <class Pixel, size_t kTexels = std::dynamic_extent>
class AlphaBlock {
 public:
  explicit AlphaBlock(Bytes pixels) : pixels_(pixels) {
#pragma GCC unroll 1
    for (int i = 0, end = size(); i < end; ++i) clear_ += at(i) <= kWhite ? 1 : 0;
  }

  bool is_partly_clear() const { return clear_ > 0 && clear_ < size(); }

  bool has_filler(uint32_t filler_color) const {
    const auto own = static_cast<Pixel>(filler_color & kWhite);
    return is_partly_clear() && (is_filler(0) || is_filler(kWhite) || (own != 0 && is_filler(own)));
  }

 private:
  static constexpr Pixel kWhite = static_cast<Pixel>(~Pixel{0}) >> 8;

  int size() const {
    return static_cast<int>(kTexels == std::dynamic_extent ? pixels_.size() / sizeof(Pixel) : kTexels);
  }

  Pixel at(int i) const {
    Pixel pixel;
    std::memcpy(&pixel, &pixels_[i * sizeof(Pixel)], sizeof(Pixel));
    return pixel;
  }

  /// A colour that has half as large a share of the visible texels as of the clear ones belongs to the picture.
  bool is_filler(Pixel color) const {
    int hidden = 0;
    int all = 0;
#pragma GCC unroll 1
    for (int i = 0, end = size(); i < end; ++i) {
      hidden += at(i) == color ? 1 : 0;
      all += (at(i) & kWhite) == color ? 1 : 0;
    }
    return hidden * (size() - clear_) > 2 * (all - hidden) * clear_;
  }

  Bytes pixels_;
  int clear_ = 0;
};

template <class Pixel>
bool has_mostly_filler_as(const Image& image, uint32_t filler_color) {
  const int columns = (image.width() + 3) / 4;
  const Tile whole = {image, {4, 4}, 0, columns, 0, columns * ((image.height() + 3) / 4), nullptr};
  std::array<uint8_t, 16 * sizeof(Pixel)> pixels;
  int lead = 0;
  for (int index = 0; index < whole.count; ++index) {
    whole.copy_block(index, pixels.data(), 4 * sizeof(Pixel));
    const AlphaBlock<Pixel, 16> block(pixels);
    if (block.is_partly_clear()) lead += block.has_filler(filler_color) ? 1 : -1;
  }
  return lead > 0;
}

}  // namespace

uint32_t find_filler_color(const LazyImage& image) {
  constexpr uint32_t kWhite = 0xFFFFFF;
  constexpr int kRowsSampled = 24, kColumnsSampled = 64;
  if (!image.has_alpha_channel() || image.type() == SampleType::F32) return 0;
  std::vector<uint32_t> colors;
  colors.reserve(size_t{2} * kRowsSampled * kColumnsSampled);
  const int rows = std::min(image.height(), kRowsSampled);
  for (int i = 0; i < rows; ++i) {
    const int y = (2 * i + 1) * image.height() / (2 * rows);
    const Image row = convert(image.rows(y, y + 1), 4, SampleType::U8);
    // An odd step does not fall in with a grid of sprites.
    for (int x = 0, step = row.width() / kColumnsSampled | 1; x < row.width(); x += step) {
      // A caller's rows may start at any byte.
      const auto pixel = std::bit_cast<uint32_t>(row.row<std::array<uint8_t, 4>>(0)[x]);
      if (pixel <= kWhite) colors.push_back(pixel);
    }
  }
  // Boyer and Moore's vote finds any colour that has a majority.
  uint32_t leader = 0;
  int lead = 0;
  for (const uint32_t color : colors) {
    if (lead == 0) leader = color;
    lead += color == leader ? 1 : -1;
  }
  const bool has_majority = 2 * std::count(colors.begin(), colors.end(), leader) > std::ssize(colors);
  return has_majority && leader != kWhite ? leader : 0;
}

bool has_filler(Bytes pixels, int channels, uint32_t filler_color) {
  if (channels == 4 && pixels.size() == 64) return AlphaBlock<uint32_t, 16>(pixels).has_filler(filler_color);
  return channels == 2 ? AlphaBlock<uint16_t>(pixels).has_filler(filler_color)
                       : AlphaBlock<uint32_t>(pixels).has_filler(filler_color);
}

bool has_mostly_filler(const Image& image, uint32_t filler_color) {
  if (!may_have_filler(image)) return false;
  return (image.is_grey() ? has_mostly_filler_as<uint16_t> : has_mostly_filler_as<uint32_t>)(image, filler_color);
}

}  // namespace texbake
