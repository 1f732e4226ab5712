#pragma once

// What a block should look like, and how far a candidate is from that. Also the few numbers by which the search finds
// donors for it: for the whole block, for its endpoints and for its selectors.

#include <algorithm>
#include <optional>
#include <type_traits>

#include "tiles/tiles.h"

namespace texbake::rdo {

/// Samples count eighths of an 8-bit step, which is as fine as EAC gets.
inline constexpr int kStep = 8, kFull = 255 * kStep;
inline constexpr int kMaxTexels = 144;

constexpr int16_t sample_of(uint8_t value) { return static_cast<int16_t>(value * kStep); }
constexpr int16_t sample_of(uint16_t value) { return static_cast<int16_t>((value * kFull + 32767) / 65535); }

/// HDR colour counts quarters of a half float's bits, from 1.0, so that a step is 1/32 of a stop. That is about as
/// visible as an 8-bit step. Negative values lie below those of 0.
int16_t hdr_sample_of(float value, bool is_signed);
inline int16_t hdr_alpha_of(float alpha) {
  return static_cast<int16_t>(alpha > 0 ? std::min(alpha, 1.f) * kFull + 0.5f : 0);
}
inline constexpr int kHdrOne = 0x3C00, kHalfBitsPerSample = 4;

/// One channel of a block's texels, row by row.
using Plane = std::array<int16_t, kMaxTexels>;
/// R, G, B and A.
using Texels = std::array<Plane, 4>;
using Color = std::array<float, 4>;

/// The planes of a block, wherever they are kept.
struct TexelView {
  // NOLINTNEXTLINE(google-explicit-constructor): a view
  TexelView(const Texels& texels) : first(texels[0].data()), stride(kMaxTexels) {}
  TexelView(const int16_t* first_sample, size_t plane_stride) : first(first_sample), stride(plane_stride) {}

  const int16_t* operator[](size_t channel) const { return first + channel * stride; }

  const int16_t* first;
  size_t stride;
};

/// How far each cell of a 4x4 grid over a block lies along its main axis, from their mean.
using Projection = std::array<float, 16>;

/// What the searches know of a block.
struct Summary {
  /// Weighted, by channel and cell.
  std::array<std::array<float, 16>, 4> cells;
  /// Weighted.
  Color mean;
  Projection projection;
};

/// A block's place in the searches of History. Sums of products of two sets of features fit 31 bits.
using Features = std::array<int16_t, 20>;

/// Adds in an order that the compiler can keep in vectors.
inline float sum_of(const std::array<float, 16>& values) {
  Color sums;
  for (size_t i = 0; i < 4; ++i) sums[i] = (values[i] + values[i + 4]) + (values[i + 8] + values[i + 12]);
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

inline float dot(const std::array<float, 16>& a, const std::array<float, 16>& b) {
  std::array<float, 16> products;
  for (size_t i = 0; i < 16; ++i) products[i] = a[i] * b[i];
  return sum_of(products);
}

inline float dot(const Color& a, const Color& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]; }

/// Calls `loop` with a number of texels, as a constant for 4x4 blocks so that their loops have no overhead.
template <class Loop>
auto with_texel_count(int count, const Loop& loop) {
  return count == 16 ? loop(std::integral_constant<int, 16>()) : loop(count);
}

inline int16_t feature(float value) {
  // Clamping as integers is what compilers turn into vector code. No feature comes near 2^31.
  return static_cast<int16_t>(std::clamp(static_cast<int>(value), -4095, 4095));
}

/// What stays the same for one part of every block in a surface.
struct PartMetric {
  PartMetric(const Codec& codec, const EncodeSettings& settings, ChannelMask part_channels);

  Extent block;
  int texels;
  ChannelMask channels;
  /// The weights of the colour channels that the codec stores add up to 1. Those outside the part are 0.
  Color weights = {};
  Color root_weights = {};
  /// The unit vector along which weighted colours get brighter.
  Color grey = {};
  /// Alpha is no more than holes, which stay where the encoder put them.
  bool one_bit_alpha;
  /// Texels with less alpha are holes, and show no colour.
  int least_solid_alpha = 0;
  /// For each texel, its cell in a 4x4 grid over the block.
  std::array<uint8_t, kMaxTexels> cells = {};
  /// One over the number of each cell's texels.
  std::array<float, 16> cell_shares = {};
};

class ReferenceBlock {
 public:
  /// `encoded` is what the encoder made of `source`. What it got exactly right decides what must stay so.
  ReferenceBlock(const PartMetric& metric, const Texels& source, const Texels& encoded, bool ignores_clear_color);

  const PartMetric& metric() const { return metric_; }
  const Texels& source() const { return source_; }
  /// All bits set for the texels whose value in this channel matters, and none for the others.
  const Plane& visible(size_t channel) const { return visible_[channel / 3]; }
  /// The colour at either end of the texels' main axis. The end nearer to the first texel is the first.
  std::array<Color, 2> extremes() const;

  /// Weighted squared error in 8-bit steps, times importance(). Nothing if a value that must be exact is not.
  std::optional<float> error_of(TexelView decoded) const;
  /// The same for each texel of a 4x4 block, in units of its own.
  std::array<float, 16> texel_errors(const Texels& decoded) const;
  /// Above 1 for smooth blocks, where errors show most.
  float importance() const { return importance_; }

  const Summary& source_summary() const { return summary_; }
  /// Of a block that was chosen for the source.
  Summary summary_of(TexelView texels) const;
  /// The squared distance between two blocks' features estimates the error, in squared samples over 16 texels, of
  /// showing one in place of the other.
  Features block_features(const Summary& summary) const;
  /// The same, for taking only the other's endpoints.
  Features endpoint_features(const Summary& summary) const;

 private:
  void pin_exact_values(const Texels& encoded);
  void find_cells(TexelView texels, Summary& summary) const;
  void find_axis();
  void find_projection(Summary& summary) const;
  float roughness() const;

  const PartMetric& metric_;
  const Texels& source_;
  /// For colour and for alpha.
  std::array<Plane, 2> visible_;
  /// Like `visible_`, for the values that must stay as in `pinned_values_`.
  Texels pinned_;
  const Texels& pinned_values_;
  ChannelMask pinned_channels_ = 0;
  Summary summary_;
  /// A unit vector among weighted colours, pointing to the brighter end.
  Color axis_;
  float importance_;
  /// How much of an error in colour shows, where alpha is known to hide it.
  float color_share_;
};

}  // namespace texbake::rdo
