#pragma once

#include <algorithm>

#include "rdo/target.h"

namespace texbake::rdo {

/// Reads the source of any block in a surface.
class SourceBlocks {
 public:
  SourceBlocks(const Image& image, const Codec& codec)
      : tile_{image, codec.block, codec.block_bytes, codec.block_grid(image.extent()).width} {}

  int columns() const { return tile_.columns; }

  void load(int block, Texels& texels) const {
    tile_.image.type() == SampleType::U8 ? load_as<uint8_t>(block, texels) : load_as<uint16_t>(block, texels);
  }

  bool are_equal(int a, int b) const {
    std::array<std::array<uint8_t, 8 * kMaxTexels>, 2> pixels;
    const size_t pitch = tile_.block.width * tile_.image.pixel_bytes();
    tile_.copy_block(a, pixels[0].data(), pitch);
    tile_.copy_block(b, pixels[1].data(), pitch);
    return std::equal(pixels[0].begin(), pixels[0].begin() + pitch * tile_.block.height, pixels[1].begin());
  }

 private:
  template <class Sample>
  void load_as(int block, Texels& texels) const {
    const Image& image = tile_.image;
    std::array<Sample, 4 * kMaxTexels> samples;
    tile_.copy_block(block, reinterpret_cast<uint8_t*>(samples.data()), tile_.block.width * image.pixel_bytes());
    const size_t channels = image.channels();
    for (size_t i = 0; i < tile_.block.area(); ++i) {
      const Sample* pixel = &samples[i * channels];
      for (size_t c = 0; c < 3; ++c) texels[c][i] = sample_of(pixel[image.is_grey() ? 0 : c]);
      texels[3][i] = image.has_alpha_channel() ? sample_of(pixel[channels - 1]) : kFull;
    }
  }

  Tile tile_;
};

}  // namespace texbake::rdo
