#pragma once

// What a block should look like, and how far a candidate is from that.

#include <algorithm>
#include <optional>

#include "tiles/tiles.h"

namespace texbake::rdo {

/// Samples count eighths of an 8-bit step, which is as fine as EAC gets.
inline constexpr int kStep = 8, kFull = 255 * kStep;
inline constexpr int kMaxTexels = 144;

constexpr int16_t sample_of(uint8_t value) { return static_cast<int16_t>(value * kStep); }
constexpr int16_t sample_of(uint16_t value) { return static_cast<int16_t>((value * kFull + 32767) / 65535); }

/// One channel of a block's texels, row by row.
using Plane = std::array<int16_t, kMaxTexels>;
/// R, G, B and A.
using Texels = std::array<Plane, 4>;
using Color = std::array<float, 4>;

/// A block's place in the searches of History. Sums of products of two sets of features fit 31 bits.
using Features = std::array<int16_t, 20>;

inline int16_t feature(float value) { return static_cast<int16_t>(std::clamp(value, -4095.f, 4095.f)); }

/// What stays the same for one part of every block in a surface.
struct Metric {
  Metric(const Codec& codec, const EncodeSettings& settings, ChannelMask part_channels);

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
  /// Texels with less alpha show no colour.
  int least_visible_alpha = 0;
  /// For each texel, its cell in a 4x4 grid over the block.
  std::array<uint8_t, kMaxTexels> cells = {};
};

class Target {
 public:
  /// `encoded` is what the encoder made of `source`. What it got exactly right decides what must stay so.
  Target(const Metric& metric, const Texels& source, const Texels& encoded);

  const Metric& metric() const { return metric_; }
  const Texels& source() const { return source_; }
  /// All bits set for the texels whose value in this channel matters, and none for the others.
  const Plane& visible(size_t channel) const { return visible_[channel / 3]; }
  /// The colour at either end of the texels' main axis. The end nearer to the first texel is the first.
  std::array<Color, 2> extremes() const;

  /// Weighted squared error in 8-bit steps, times importance(). Nothing if a value that must be exact is not.
  std::optional<float> error_of(const Texels& decoded) const;
  /// The same for each texel of a 4x4 block, in units of its own.
  std::array<float, 16> texel_errors(const Texels& decoded) const;
  /// Above 1 for smooth blocks, where errors show most.
  float importance() const { return importance_; }

  /// These three describe the source, or a block that was chosen for it. The squared distance between two looks
  /// estimates the error, in squared samples over 16 texels, of showing one in place of the other.
  Features look_of(const Texels& texels) const;
  /// The same, for taking only the other's endpoints.
  Features gamut_of(const Texels& texels) const;
  /// How far each cell lies along the main axis, from their mean.
  std::array<float, 16> relief_of(const Texels& texels) const;

 private:
  void pin_exact_values(const Texels& encoded);
  void find_axis();
  float roughness() const;
  Color mean_of(const Texels& texels) const;
  std::array<float, 16> project(const Texels& texels, const Color& direction) const;

  const Metric& metric_;
  const Texels& source_;
  /// For colour and for alpha.
  std::array<Plane, 2> visible_;
  /// Like `visible_`, for the values that must stay as in `pinned_values_`.
  Texels pinned_;
  const Texels& pinned_values_;
  Color mean_;
  /// A unit vector among weighted colours, pointing to the brighter end.
  Color axis_;
  float importance_;
};

}  // namespace texbake::rdo
