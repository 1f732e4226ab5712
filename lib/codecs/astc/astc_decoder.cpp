// Follows the ASTC chapter of the Khronos Data Format Specification. Bytes are those of its decode_unorm8 mode, the top
// eight bits of each result, and floats those of decode_float16.

#include "codecs/astc/astc_decoder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "codecs/astc/hdr_ends.h"
#include "codecs/astc/symbolic.h"
#include "codecs/bits128.h"
#include "codecs/half.h"
#include "texbake/threads.h"

namespace texbake::astc {
namespace {

bool is_hdr_mode(int mode) { return (kHdrModes >> mode & 1) != 0; }

/// A legal block that is not constant, texel by texel.
struct Texels {
  Block block;
  size_t count;
  /// Null if there is one partition.
  const uint8_t* owners;
  std::array<TexelValues, 2> planes;

  const TexelValues& weights(int channel) const { return planes[channel == block.second_plane ? 1 : 0]; }
};

/// The profile in which the results are bytes.
struct Ldr {
  using Pixel = PackedColor;
  static constexpr SampleType kSamples = SampleType::U8;
  static constexpr Pixel kError = 0xFFFF00FF;

  bool srgb;

  static Pixel constant(WideColor color, bool is_hdr) {
    Pixel pixel = 0;
    for (int c = 0; c < 4; ++c) pixel |= static_cast<Pixel>(color >> (16 * c + 8) & 0xFF) << 8 * c;
    return is_hdr ? kError : pixel;
  }

  static Ends ends_of(const Block& block, int partition) {
    constexpr Rgba kErrorEnd = {255, 0, 255, 255};
    const int mode = block.endpoint_modes[partition];
    return is_hdr_mode(mode) ? Ends{kErrorEnd, kErrorEnd} : ldr_ends_of(mode, block.endpoints[partition]);
  }

  /// Works on one channel and one partition at a time, in loops that a compiler makes vector code of.
  void blend(const Texels& texels, Pixel* pixels) const {
    constexpr size_t kVector = 8;
    const size_t count = (texels.count + kVector - 1) / kVector * kVector;
    std::array<TexelValues, 4> channels;
    TexelValues owners;
    if (texels.owners != nullptr) {
      std::fill_n(&owners[count - kVector], kVector, 0);
      std::copy_n(texels.owners, texels.count, owners.begin());
    }
    for (int p = 0; p < texels.block.partitions; ++p) {
      const Ends ends = ends_of(texels.block, p);
      for (int c = 0; c < 4; ++c) {
        const auto start = static_cast<int16_t>(ends[0][c]);
        const auto rise = static_cast<int16_t>(ends[1][c] - ends[0][c]);
        const TexelValues& weights = texels.weights(c);
        for (size_t i = 0; i < count; ++i) {
          const int16_t value = interpolate(start, rise, weights[i], srgb);
          channels[c][i] = p == 0 || owners[i] == p ? value : channels[c][i];
        }
      }
    }
    for (size_t i = 0; i < count; ++i) {
      const auto pair = [&](int c) { return Pixel{static_cast<uint16_t>(channels[c][i] | channels[c + 1][i] << 8)}; };
      pixels[i] = pair(0) | pair(2) << 16;
    }
  }
};

/// A 16-bit fraction as a half float holds it: cut off after eleven bits, except that the highest is 1.
float value_of_fraction(uint32_t fraction) {
  const int dropped = std::max(0, static_cast<int>(std::bit_width(fraction)) - 11);
  return fraction == 0xFFFF ? 1 : static_cast<float>(fraction >> dropped << dropped) / 65536;
}

/// Five bits of exponent, and eleven that three straight pieces bend into a mantissa.
float value_of_logarithm(uint32_t logarithm) {
  constexpr uint32_t kLargestHalf = 0x7BFF;
  const int rest = static_cast<int>(logarithm & 0x7FF);
  const uint32_t mantissa = std::max({3 * rest, 4 * rest - 512, 5 * rest - 2048}) >> 3;
  return half_to_float(std::min(logarithm >> 11 << 10 | mantissa, kLargestHalf));
}

/// The profile in which the results are half floats.
struct Hdr {
  using Pixel = std::array<float, 4>;
  static constexpr SampleType kSamples = SampleType::F32;
  static constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  static constexpr Pixel kError = {kNan, kNan, kNan, kNan};

  static Pixel constant(WideColor color, bool is_hdr) {
    Pixel pixel;
    for (int c = 0; c < 4; ++c) pixel[c] = (is_hdr ? half_to_float : value_of_fraction)(color >> 16 * c & 0xFFFF);
    return pixel;
  }

  static void blend(const Texels& texels, Pixel* pixels) {
    for (int p = 0; p < texels.block.partitions; ++p) {
      const int mode = texels.block.endpoint_modes[p];
      const Ends ends = (is_hdr_mode(mode) ? hdr_ends_of : ldr_ends_of)(mode, texels.block.endpoints[p]);
      for (int c = 0; c < 4; ++c) {
        const bool is_logarithm = is_hdr_mode(mode) && (c < 3 || mode != kHdrColorAlpha);
        const int widening = is_logarithm ? 16 : 257;
        const TexelValues& weights = texels.weights(c);
        for (size_t i = 0; i < texels.count; ++i) {
          if (texels.owners != nullptr && texels.owners[i] != p) continue;
          const uint32_t wide = (widening * (ends[0][c] * (64 - weights[i]) + ends[1][c] * weights[i]) + 32) >> 6;
          pixels[i][c] = is_logarithm ? value_of_logarithm(wide) : value_of_fraction(wide);
        }
      }
    }
  }
};

/// Two reserved bits must be set, and the region that shares the colour must be absent, which is all ones, or not
/// empty.
bool is_legal_constant(uint64_t header) {
  const auto bound = [&](int i) { return header >> (12 + 13 * i) & 0x1FFF; };
  const bool has_no_region = ~header >> 12 == 0;
  return (header >> 10 & 3) == 3 && (has_no_region || (bound(0) < bound(1) && bound(2) < bound(3)));
}

/// Returns false for an illegal block.
bool read_texels(const uint8_t* bytes, unsigned mode_bits, Footprint& footprint, Texels& texels) {
  const std::optional<BlockMode> mode = parse_block_mode(mode_bits);
  if (!mode || mode->grid.width > footprint.size().width || mode->grid.height > footprint.size().height) return false;
  const Block& block = texels.block = unpack(bytes, *mode);
  if (!is_legal(block)) return false;
  texels.owners = block.partitions > 1 ? footprint.owners(block.partitions, block.pattern_seed) : nullptr;
  for (int plane = 0; plane < (mode->dual_plane ? 2 : 1); ++plane)
    infill(block, *mode, plane, footprint, texels.planes[plane]);
  return true;
}

/// `texels` is room to work in.
template <class Profile, class Pixel>
void decode_block(const Profile& profile, const uint8_t* bytes, Footprint& footprint, Texels& texels, Pixel* pixels) {
  const Bits128 bits = Bits128::load(bytes);
  if ((bits.low() & 0x1FF) == kConstantBlock) {
    const bool is_hdr = (bits.low() >> 9 & 1) != 0;
    const Pixel color = is_legal_constant(bits.low()) ? Profile::constant(bits.high(), is_hdr) : Profile::kError;
    std::fill_n(pixels, texels.count, color);
  } else if (read_texels(bytes, bits.low() & 0x7FF, footprint, texels)) {
    profile.blend(texels, pixels);
  } else {
    std::fill_n(pixels, texels.count, Profile::kError);
  }
}

template <class Profile>
Image decode_in(const Profile& profile, Bytes blocks, Extent size, Extent extent) {
  using Pixel = typename Profile::Pixel;
  Footprint& footprint = Footprint::of(size);
  Image image(extent, 4, Profile::kSamples);
  const size_t columns = (extent.width + size.width - 1) / size.width;
  parallel_rows(extent.width * size.height, (extent.height + size.height - 1) / size.height, [&](int first, int end) {
    Texels texels = {.count = size.area()};
    std::array<Pixel, kMaxTexels> pixels;
    const uint8_t* bytes = &blocks[first * columns * kBlockBytes];
    for (int top = first * size.height; top < end * size.height; top += size.height) {
      for (int left = 0; left < extent.width; left += size.width, bytes += kBlockBytes) {
        decode_block(profile, bytes, footprint, texels, pixels.data());
        const size_t row_bytes = std::min(size.width, extent.width - left) * sizeof(Pixel);
        for (int y = 0; y < std::min(size.height, extent.height - top); ++y)
          std::memcpy(image.mutable_row<Pixel>(top + y) + left, &pixels[y * size.width], row_bytes);
      }
    }
  });
  return image;
}

}  // namespace

Image decode(Bytes blocks, Extent footprint, Extent extent, bool srgb) {
  if (!srgb && has_hdr_block(blocks)) return decode_in(Hdr(), blocks, footprint, extent);
  return decode_in(Ldr{srgb}, blocks, footprint, extent);
}

}  // namespace texbake::astc
