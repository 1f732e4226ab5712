// The hints with which a transcoder turns UASTC into ETC. It takes each half's base colour from the half's mean, and
// picks selectors by luma, but trusts the hints for everything else.

#include "codecs/etc/etc.h"
#include "codecs/uastc/uastc.h"
#include "codecs/uastc/uastc_block.h"
#include "codecs/uastc/uastc_effort.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/uastc/uastc_hints.cpp"
#include <hwy/foreach_target.h>

#include "simd/blocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::uastc_lanes {
namespace {

/// What a bias adds to the stored R, G and B of each half's base colour.
struct Bias {
  int number;
  std::array<std::array<int, 3>, 2> moves;
};

/// The neutral one, and then the most useful first.
constexpr std::array<Bias, 32> kBiases = {{
    {13, {}},
    {0, {{{-1, -1, -1}, {-1, -1, -1}}}},
    {26, {{{1, 1, 1}, {1, 1, 1}}}},
    {27, {{{-1, -1, -1}, {}}}},
    {30, {{{}, {-1, -1, -1}}}},
    {31, {{{1, 1, 1}, {}}}},
    {29, {{{}, {1, 1, 1}}}},
    {28, {{{1, 1, 1}, {-1, -1, -1}}}},
    {10, {{{-2, -2, -2}, {-2, -2, -2}}}},
    {2, {{{-1, 0, 0}, {}}}},
    {6, {{{0, 0, -1}, {}}}},
    {7, {{{1, 0, 0}, {}}}},
    {15, {{{0, 0, 1}, {}}}},
    {18, {{{}, {-1, 0, 0}}}},
    {20, {{{}, {0, 0, -1}}}},
    {21, {{{}, {1, 0, 0}}}},
    {8, {{{}, {0, 0, 1}}}},
    {5, {{{0, -1, 0}, {}}}},
    {11, {{{0, 1, 0}, {}}}},
    {19, {{{}, {0, -1, 0}}}},
    {24, {{{}, {0, 1, 0}}}},
    {12, {{{-1, 0, 0}, {-1, 0, 0}}}},
    {14, {{{1, 0, 0}, {1, 0, 0}}}},
    {4, {{{0, 0, -1}, {0, 0, -1}}}},
    {22, {{{0, 0, 1}, {0, 0, 1}}}},
    {16, {{{0, 1, 0}, {0, 1, 0}}}},
    {1, {{{0, -1, -1}, {0, -1, -1}}}},
    {3, {{{-1, 0, -1}, {-1, 0, -1}}}},
    {9, {{{-1, -1, 0}, {-1, -1, 0}}}},
    {17, {{{1, 1, 0}, {1, 1, 0}}}},
    {23, {{{1, 0, 1}, {1, 0, 1}}}},
    {25, {{{0, 1, 1}, {0, 1, 1}}}},
}};

/// With rate-distortion encoding, a bias must gain this much squared error, since the neutral one compresses best.
/// ETC's error hardly depends on lambda, so neither does this.
constexpr float kBiasPrice = 56;

/// The transcoder's weights, which add up to 256, halved so that the sum of two lumas fits 16 bits.
HWY_INLINE I16 luma_of(const Rgb& color) {
  return shift_right_unsigned<2>(color[0] * splat(54) + color[1] * splat(183) + color[2] * splat(19));
}

struct Half {
  std::array<Rgb, 8> texels;
  /// Doubled, to be held against the sum of two.
  std::array<I16, 8> lumas;
  Rgb sums;
  /// The first of the tables to try.
  I16 first_table;
};

struct ColorHints {
  /// Flip, differential, the two tables and the bias, as a block stores them.
  I16 bits;
  F32 error;
};

HWY_INLINE ColorHints better_of(const ColorHints& kept, const ColorHints& other) {
  return {select(other.error < kept.error, other.bits, kept.bits), min(kept.error, other.error)};
}

class ColorHintSearch {
 public:
  ColorHintSearch(const Texels& texels, const EncodeSettings& settings, Mask has_bias)
      : has_bias_(has_bias), texels_(texels), settings_(settings), effort_(uastc::effort_for(settings).hints) {}

  HWY_NOINLINE I16 best() {
    const ColorHints side_by_side = best_for_flip(false);
    ColorHints best = better_of(side_by_side, best_for_flip(true));
    if (effort_.biases == 0) return best.bits;
    const Mask differential = (best.bits & splat(2)) != zero();
    split((best.bits & splat(1)) != zero());
    for (const Bias& bias : std::span(kBiases).subspan(1, effort_.biases)) {
      ColorHints biased = evaluate(differential, bias);
      biased.error = biased.error + (settings_.rdo > 0 ? kBiasPrice : 0);
      best = better_of(best, biased);
    }
    return best.bits;
  }

 private:
  HWY_INLINE ColorHints best_for_flip(bool flip) {
    split(in_all_lanes(flip));
    if (effort_.tries_individual)
      return better_of(evaluate(in_all_lanes(true), kBiases[0]), evaluate(in_all_lanes(false), kBiases[0]));
    // The means may lie a step further apart than a differential colour reaches, and still be better served by it.
    I16 gap = zero();
    for (size_t c = 0; c < 3; ++c) gap = hn::Max(gap, hn::Abs(halves_[1].sums[c] - halves_[0].sums[c] + splat(33)));
    return evaluate(gap < splat(280), kBiases[0]);
  }

  HWY_NOINLINE void split(Mask flip) {
    flip_ = flip;
    for (int side = 0; side < 2; ++side) {
      Half& half = halves_[side];
      half.sums = {zero(), zero(), zero()};
      for (int i = 0; i < 8; ++i) {
        const int texel = 8 * side + i;
        half.texels[i] = select(flip, color_at(texels_, texel), color_at(texels_, etc::transposed(texel)));
        half.lumas[i] = hn::ShiftLeft<1>(luma_of(half.texels[i]));
        for (size_t c = 0; c < 3; ++c) half.sums[c] += half.texels[i][c];
      }
      half.first_table = clamp(guess_table(half) - splat((effort_.tables - 1) / 2), 0, 8 - effort_.tables);
    }
  }

  /// The last table whose large modifier the texels reach, in the mean of their channels.
  static HWY_INLINE I16 guess_table(const Half& half) {
    const I16 mean = hn::ShiftRight<3>(half.sums[0] + half.sums[1] + half.sums[2]);
    I16 reach = zero();
    for (const Rgb& texel : half.texels) reach = hn::Max(reach, hn::Abs(texel[0] + texel[1] + texel[2] - mean));
    I16 table = zero();
    for (size_t t = 1; t < 8; ++t) table -= all_bits(reach > splat(3 * etc::kLargeModifiers[t]));
    return table;
  }

  /// Even the neutral bias moves a value at either limit inwards.
  HWY_INLINE I16 biased(I16 value, I16 limit, int move) const {
    const I16 moved = value + splat(move);
    I16 result = select(moved < zero(), value - splat(move), moved);
    result = select(value == limit, moved - splat(1), result);
    return select(has_bias_, select(value == zero(), splat(move == -2 ? 3 : move + 1), result), value);
  }

  HWY_NOINLINE ColorHints evaluate(Mask differential, const Bias& bias) const {
    const I16 limit = select(differential, splat(31), splat(15));
    std::array<Rgb, 2> bases;
    for (size_t c = 0; c < 3; ++c) {
      std::array<I16, 2> stored;
      for (size_t side = 0; side < 2; ++side) {
        const I16 sum = halves_[side].sums[c];
        const I16 mean = select(differential, scale_rounded(sum, 31, 2040), scale_rounded(sum, 15, 2040));
        stored[side] = biased(mean, limit, bias.moves[side][c]);
      }
      stored[1] = select(differential, stored[0] + clamp(stored[1] - stored[0], -4, 3), stored[1]);
      for (size_t side = 0; side < 2; ++side)
        bases[side][c] = hn::ShiftRight<2>(stored[side] * select(differential, splat(33), splat(68)));
    }
    const ColorHints first = best_table(halves_[0], bases[0]);
    const ColorHints second = best_table(halves_[1], bases[1]);
    const I16 flags = (all_bits(flip_) & splat(1)) | (all_bits(differential) & splat(2)) | splat(bias.number << 8);
    return {flags | hn::ShiftLeft<2>(first.bits) | hn::ShiftLeft<5>(second.bits), first.error + second.error};
  }

  HWY_INLINE ColorHints best_table(const Half& half, const Rgb& base) const {
    ColorHints best = {half.first_table, error_with(half, base, half.first_table)};
    for (int i = 1; i < effort_.tables; ++i) {
      const I16 table = half.first_table + splat(i);
      best = better_of(best, {table, error_with(half, base, table)});
    }
    return best;
  }

  HWY_NOINLINE F32 error_with(const Half& half, const Rgb& base, I16 table) const {
    const I16 small = look_up(etc::kSmallModifiers, table);
    const I16 large = look_up(etc::kLargeModifiers, table);
    const std::array<I16, 4> modifiers = {hn::Neg(large), hn::Neg(small), small, large};
    std::array<Rgb, 4> palette;
    std::array<I16, 4> lumas;
    HWY_UNROLL(4)
    for (size_t k = 0; k < 4; ++k) {
      HWY_UNROLL(3)
      for (size_t c = 0; c < 3; ++c) palette[k][c] = clamp(base[c] + modifiers[k], 0, 255);
      lumas[k] = luma_of(palette[k]);
    }
    Rgb sums = {zero(), zero(), zero()};
    for (size_t i = 0; i < 8; ++i) {
      const Mask is_darkest = half.lumas[i] < lumas[0] + lumas[1];
      const Mask is_dark = half.lumas[i] < lumas[1] + lumas[2];
      const Mask is_not_brightest = half.lumas[i] < lumas[2] + lumas[3];
      HWY_UNROLL(3)
      for (size_t c = 0; c < 3; ++c) {
        const I16 miss = select(is_dark, select(is_darkest, palette[0][c], palette[1][c]),
                                select(is_not_brightest, palette[2][c], palette[3][c])) -
                         half.texels[i][c];
        sums[c] = add_capped(sums[c], miss * miss);
      }
    }
    const ChannelWeights& weights = settings_.weights;
    return unsigned_to_float(sums[0]) * weights[0] + unsigned_to_float(sums[1]) * weights[1] +
           unsigned_to_float(sums[2]) * weights[2];
  }

  std::array<Half, 2> halves_;
  Mask flip_;
  Mask has_bias_;
  const Texels& texels_;
  const EncodeSettings& settings_;
  uastc::HintEffort effort_;
};

/// The table and multiplier that the specification asks for where alpha is constant.
constexpr int kConstantAlphaHints = 13 | 1 << 4;

HWY_INLINE I16 alpha_error(const Plane& alpha, I16 base, int table, I16 multiplier) {
  std::array<I16, 8> palette;
  for (size_t k = 0; k < 4; ++k) {
    const int modifier = etc::kChannelModifiers[k][table];
    palette[k] = hn::Max(base - multiplier * splat(modifier + 1), zero());
    palette[4 + k] = hn::Min(base + multiplier * splat(modifier), splat(255));
  }
  I16 sum = zero();
  for (const I16& value : alpha) {
    I16 miss = splat(255);
    HWY_UNROLL(8)
    for (const I16& entry : palette) miss = hn::Min(miss, hn::Abs(entry - value));
    sum = add_capped(sum, miss * miss);
  }
  return sum;
}

/// The transcoder places the base between alpha's extremes as 0 lies between the table's.
HWY_NOINLINE I16 alpha_hints(const Plane& alpha, int table_count) {
  constexpr std::array kMostUsefulFirst = {11, 0, 14, 13, 7, 3, 9, 15, 1, 2, 4, 5, 6, 8, 10, 12};
  const Range range = range_of(alpha);
  const I16 width = range.high - range.low;
  I16 best = splat(kConstantAlphaHints);
  if (!any(width > zero())) return best;
  I16 least = splat(-1);
  for (const int table : std::span(kMostUsefulFirst).first(table_count)) {
    const int span = 2 * etc::kChannelModifiers[3][table] + 1;
    const I16 base = range.low + scale_rounded(width, span / 2 + 1, span);
    for (int more = 0; more < 2; ++more) {
      const I16 multiplier = clamp(hn::MulHigh(width, splat(65536 / span)) + splat(more), 1, 15);
      const I16 error = alpha_error(alpha, base, table, multiplier);
      best = select(less_unsigned(least, error), best, splat(table) | hn::ShiftLeft<4>(multiplier));
      least = min_unsigned(least, error);
    }
  }
  return select(width > zero(), best, splat(kConstantAlphaHints));
}

/// A solid block's ETC1 colour.
struct SolidHints {
  /// Differential, the table, and a selector from dark to bright.
  I16 mode;
  I16 color;
};

HWY_NOINLINE SolidHints solid_hints(const Rgb& color) {
  SolidHints best = {zero(), zero()};
  I16 least = splat(-1);
  for (int mode = 0; mode < 64; ++mode) {
    const int limit = mode % 2 == 1 ? 31 : 15;
    const int selector = mode >> 4;
    const int size = (selector % 3 == 0 ? etc::kLargeModifiers : etc::kSmallModifiers)[mode >> 1 & 7];
    const I16 modifier = splat(selector < 2 ? -size : size);
    I16 error = zero();
    I16 packed = zero();
    for (int c = 2; c >= 0; --c) {
      // Clamping reaches 0 and 255 exactly.
      const Mask is_extreme = hn::Or(color[c] == zero(), color[c] == splat(255));
      const I16 stored = scale_rounded(clamp(color[c] - hn::IfThenZeroElse(is_extreme, modifier), 0, 255), limit, 255);
      const I16 miss = clamp(hn::ShiftRight<2>(stored * splat(limit == 31 ? 33 : 68)) + modifier, 0, 255) - color[c];
      error = add_capped(error, miss * miss);
      packed = hn::ShiftLeft<5>(packed) | stored;
    }
    const Mask better = less_unsigned(error, least);
    best = {select(better, splat(mode), best.mode), select(better, packed, best.color)};
    least = min_unsigned(error, least);
  }
  return best;
}

using LaneValues = std::array<int16_t, kLanes>;

HWY_INLINE LaneValues lanes_of(I16 v) {
  LaneValues values;
  hn::StoreU(v, D16(), values.data());
  return values;
}

/// `first` and `second` are the colour and alpha hints, or the two fields of SolidHints.
void add_hints(uint8_t* block, uint64_t first, uint64_t second) {
  const uastc::Mode& mode = uastc::kModes[uastc::mode_number_of(block)];
  uint64_t word = 0;
  std::memcpy(&word, block, sizeof word);
  if (mode.channels == 0) {
    word |= (first | second << 6) << uastc::kSolidHintsPosition;
  } else {
    const uint64_t hints = mode.has_bias() ? first | second << 13 : (first & 0xFF) | second << 8;
    word |= (hints & ((1U << mode.etc_hint_bits()) - 1)) << mode.etc_hints_position();
  }
  std::memcpy(block, &word, sizeof word);
}

HWY_NOINLINE void write_group_hints(const Tile& tile, int first, const EncodeSettings& settings) {
  const Group group(tile, first);
  const auto block = [&](int lane) { return tile.output + (first + lane) * uastc::kBlockBytes; };
  LaneValues biases = {};
  LaneValues solids = {};
  for (int lane = 0; lane < group.count(); ++lane) {
    const int number = uastc::mode_number_of(block(lane));
    biases[lane] = uastc::kModes[number].has_bias() ? -1 : 0;
    solids[lane] = number == uastc::kSolidMode ? -1 : 0;
  }
  const Mask solid = hn::MaskFromVec(hn::LoadU(D16(), solids.data()));
  Texels texels;
  group.load<kRgba>(texels);
  if (tile.ignores_clear_color) fill_hidden_texels(texels, 1);
  I16 color = zero();
  I16 alpha = zero();
  if (any(hn::AndNot(solid, group.in_use()))) {
    color = ColorHintSearch(texels, settings, hn::MaskFromVec(hn::LoadU(D16(), biases.data()))).best();
    alpha = alpha_hints(texels[3], uastc::effort_for(settings).hints.alpha_tables);
  }
  const SolidHints plain = any(solid) ? solid_hints(color_at(texels, 0)) : SolidHints{zero(), zero()};
  const LaneValues firsts = lanes_of(select(solid, plain.mode, color));
  const LaneValues seconds = lanes_of(select(solid, plain.color, alpha));
  for (int lane = 0; lane < group.count(); ++lane) add_hints(block(lane), firsts[lane], seconds[lane]);
}

}  // namespace

void write_tile_hints(const Tile& tile, const EncodeSettings& settings) {
  for (int first = 0; first < tile.count; first += kLanes) write_group_hints(tile, first, settings);
}

}  // namespace texbake::HWY_NAMESPACE::uastc_lanes
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void uastc::write_hints(const Tile& tile, const EncodeSettings& settings) {
  TEXBAKE_DISPATCH(uastc_lanes::write_tile_hints)(tile, settings);
}

}  // namespace texbake
#endif
