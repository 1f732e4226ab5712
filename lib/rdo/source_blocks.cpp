#include "rdo/source_blocks.h"

#include "tiles/filler.h"

namespace texbake::rdo {
namespace {

template <class Sample, size_t kChannels>
void split_channels(Bytes pixels, bool is_signed, Texels& texels) {
  const auto sample_at = [&](size_t texel, size_t channel) {
    Sample value;
    std::memcpy(&value, &pixels[(texel * kChannels + channel) * sizeof(Sample)], sizeof(Sample));
    if constexpr (std::is_integral_v<Sample>) {
      return sample_of(value);
    } else {
      const bool is_alpha = kChannels % 2 == 0 && channel == kChannels - 1;
      return is_alpha ? hdr_alpha_of(value) : hdr_sample_of(value, is_signed);
    }
  };
  with_texel_count(static_cast<int>(pixels.size() / (kChannels * sizeof(Sample))), [&](auto count) {
    for (int i = 0; i < count; ++i) {
      for (size_t c = 0; c < 3; ++c) texels[c][i] = sample_at(i, kChannels < 3 ? 0 : c);
      texels[3][i] = kChannels % 2 == 0 ? sample_at(i, kChannels - 1) : int16_t{kFull};
    }
  });
}

template <class Sample>
constexpr std::array kSplitters = {split_channels<Sample, 1>, split_channels<Sample, 2>, split_channels<Sample, 3>,
                                   split_channels<Sample, 4>};

/// There, clear texels do not turn the block's axis.
void move_clear_texels_to_mean(int count, Texels& texels) {
  const auto visible = static_cast<int>(count - std::count(texels[3].begin(), texels[3].begin() + count, 0));
  if (visible == 0 || visible == count) return;
  for (size_t c = 0; c < 3; ++c) {
    int sum = 0;
    for (int i = 0; i < count; ++i) sum += texels[3][i] > 0 ? texels[c][i] : 0;
    const auto mean = static_cast<int16_t>(sum / visible);
    for (int i = 0; i < count; ++i) texels[c][i] = texels[3][i] > 0 ? texels[c][i] : mean;
  }
}

}  // namespace

SourceBlocks::SourceBlocks(const Image& image, const Codec& codec, const EncodeSettings& settings)
    : tile_{.image = image,
            .block = codec.block,
            .columns = codec.block_grid(image.extent()).width,
            .ignores_clear_color = settings.alpha_is_opacity && codec.has_alpha()},
      is_signed_(codec.numeric == Numeric::SignedFloat),
      filler_yields_(settings.filler_yields && may_have_filler(image)),
      filler_color_(settings.filler_color) {}

Bytes SourceBlocks::copy(int block, Pixels& pixels) const {
  const size_t pitch = static_cast<size_t>(tile_.block.width) * tile_.image.pixel_bytes();
  tile_.copy_block(block, pixels.data(), pitch);
  return {pixels.data(), pitch * tile_.block.height};
}

bool SourceBlocks::load(int block, Texels& texels) const {
  constexpr std::array kByType = {kSplitters<uint8_t>, kSplitters<uint16_t>, kSplitters<float>};
  const Image& image = tile_.image;
  Pixels storage;
  const Bytes pixels = copy(block, storage);
  kByType[static_cast<size_t>(image.type())][image.channels() - 1](pixels, is_signed_, texels);
  const bool ignores =
      tile_.ignores_clear_color || (filler_yields_ && has_filler(pixels, image.channels(), filler_color_));
  if (ignores) move_clear_texels_to_mean(static_cast<int>(tile_.block.area()), texels);
  return ignores;
}

bool SourceBlocks::are_equal(int a, int b) const {
  std::array<Pixels, 2> storage;
  const Bytes first = copy(a, storage[0]);
  return std::memcmp(first.data(), copy(b, storage[1]).data(), first.size()) == 0;
}

}  // namespace texbake::rdo
