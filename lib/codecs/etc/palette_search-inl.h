// The search for a palette of four colours made from one or two base colours: a half of an ETC1 block, or a T or H
// block. It scores palettes as a decoder clamps them, which is what lets black and white text come out clean.

#if defined(TEXBAKE_ETC_PALETTE_SEARCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_ETC_PALETTE_SEARCH_INL_H
#undef TEXBAKE_ETC_PALETTE_SEARCH_INL_H
#else
#define TEXBAKE_ETC_PALETTE_SEARCH_INL_H
#endif

#include <span>

#include "codecs/etc/colors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc2 {

enum class Shape : uint8_t { Half, T, H };

/// A half uses only the first base colour.
struct Paint {
  std::array<Rgb, 2> codes;
  I16 table;
};

/// The high and the low bit of each texel's selector: a block's last two words.
using SelectorBits = std::array<I16, 2>;

/// Keeps the best paint among those that it is given or fits.
class PaletteSearch {
 public:
  /// `members` lists the texels to paint.
  HWY_NOINLINE PaletteSearch(const Source& source, std::span<const int> members, Shape shape, const Lattice& lattice)
      : lattice_(lattice), error_(worst_error()), source_(source), members_(members), shape_(shape) {
    for (size_t i = 0; i < members.size(); ++i) {
      const Rgb color = color_at(source.texels, members[i]);
      // Four times too large, which leaves two bits of each error free for the selector.
      pairs_[i] = {pair_up(hn::ShiftLeft<2>(color[0]), hn::ShiftLeft<2>(color[1])),
                   pair_up(hn::ShiftLeft<2>(color[2]), zero())};
    }
    best_ = {{lattice.low, lattice.low}, zero()};
  }

  const Paint& best() const { return best_; }
  const I32& error() const { return error_; }

  HWY_NOINLINE void start_from(Paint paint, int rounds) {
    consider(paint);
    for (int round = 0; round < rounds; ++round) {
      refit(paint);
      consider(paint);
    }
  }

  HWY_NOINLINE void polish(const etc::PaletteEffort& effort) {
    for (int pass = 0; pass < effort.passes && effort.moves > 0; ++pass) {
      for (int n = 0; n < 3; ++n) start_from({best_.codes, clamp(best_.table + splat(outwards(n)), 0, 7)}, 1);
      for (int base = 0; base < base_count(); ++base) {
        for (int move = 0; move < effort.moves; ++move) {
          Paint paint = best_;
          paint.codes[base] = moved(paint.codes[base], move);
          consider(paint);
        }
      }
    }
  }

  HWY_NOINLINE SelectorBits selectors_for(const Paint& paint) {
    assign(paint);
    SelectorBits bits = {zero(), zero()};
    for (size_t i = 0; i < members_.size(); ++i) {
      const I16 place = splat(1 << etc::transposed(members_[i]));
      bits[0] |= hn::ShiftRight<1>(selectors_[i]) * place;
      bits[1] |= (selectors_[i] & splat(1)) * place;
    }
    return bits;
  }

 private:
  /// The texels that share a selector.
  struct Cluster {
    I16 count;
    Rgb sum;
  };

  int base_count() const { return shape_ == Shape::Half ? 1 : 2; }
  int base_of(int selector) const { return selector >= (shape_ == Shape::T ? 1 : shape_ == Shape::H ? 2 : 4) ? 1 : 0; }

  /// With holes, selector 2 repeats an earlier one, which wins every tie.
  HWY_INLINE std::array<I16, 4> modifiers_of(I16 table) const {
    if (shape_ == Shape::Half) {
      const I16 small = source_.has_holes ? zero() : look_up(etc::kSmallModifiers, table);
      const I16 large = look_up(etc::kLargeModifiers, table);
      return {small, large, hn::Neg(small), hn::Neg(large)};
    }
    const I16 distance = look_up(etc::kDistances, table);
    if (shape_ == Shape::H) return {distance, hn::Neg(distance), distance, hn::Neg(distance)};
    return {zero(), distance, source_.has_holes ? distance : zero(), hn::Neg(distance)};
  }

  /// Gives each texel its nearest colour, and returns the error.
  HWY_NOINLINE I32 assign(const Paint& paint) {
    const std::array<I16, 4> modifiers = modifiers_of(paint.table);
    // Less the texel's energy, its error is |colour|^2 - 2 colour . texel.
    std::array<I32, 4> squares;
    std::array<std::array<I32, 2>, 4> factors;
    for (int k = 0; k < 4; ++k) {
      Rgb color = lattice_.expand(paint.codes[base_of(k)]);
      Rgb factor;
      for (size_t c = 0; c < 3; ++c) {
        color[c] = clamp(color[c] + modifiers[k], 0, 255);
        factor[c] = color[c] * splat(-2 * source_.metric.weights[c]);
        color[c] = color[c] * splat(-2);
      }
      factors[k] = {pair_up(factor[0], factor[1]), pair_up(factor[2], splat(k))};
      squares[k] = multiply_pairs(factors[k][0], pair_up(color[0], color[1])) +
                   multiply_pairs(factors[k][1], pair_up(color[2], splat(1)));
    }
    I32 total = splat_wide(0);
    for (size_t i = 0; i < members_.size(); ++i) {
      I32 least = worst_error();
      for (size_t k = 0; k < 4; ++k) {
        least = min(least, squares[k] + multiply_pairs(factors[k][0], pairs_[i][0]) +
                               multiply_pairs(factors[k][1], pairs_[i][1]));
      }
      selectors_[i] = narrow(low_bits<2>(least));
      total = total + shift_right<2>(least);
    }
    return total;
  }

  HWY_NOINLINE void consider(Paint& paint) {
    for (int base = 0; base < base_count(); ++base) paint.codes[base] = lattice_.limit(paint.codes[base]);
    if (shape_ == Shape::H) {
      // The order of the two colours stands for the table's lowest bit, and equal ones mean 1.
      const auto& [a, b] = paint.codes;
      paint.table |= all_bits(((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2])) == zero()) & splat(1);
    }
    const I32 error = assign(paint);
    const Mask better = error < error_;
    for (int base = 0; base < base_count(); ++base) {
      best_.codes[base] = select(better, paint.codes[base], best_.codes[base]);
    }
    best_.table = select(better, paint.table, best_.table);
    error_ = min(error, error_);
  }

  HWY_INLINE Cluster cluster_of(int selector) const {
    Cluster cluster = {zero(), {zero(), zero(), zero()}};
    for (size_t i = 0; i < members_.size(); ++i) {
      const I16 chosen = all_bits(selectors_[i] == splat(selector));
      cluster.count -= chosen;
      for (size_t c = 0; c < 3; ++c) cluster.sum[c] += source_.texels[c][members_[i]] & chosen;
    }
    return cluster;
  }

  /// Moves the base colours to where they suit the last selectors best. Texels on a clamped value have no say.
  HWY_NOINLINE void refit(Paint& paint) const {
    const std::array<I16, 4> modifiers = modifiers_of(paint.table);
    std::array<Cluster, 4> clusters;
    for (int k = 0; k < 4; ++k) clusters[k] = cluster_of(k);
    for (int base = 0; base < base_count(); ++base) {
      for (size_t c = 0; c < 3; ++c) {
        const I16 value = lattice_.expand(paint.codes[base][c]);
        I16 count = zero();
        I16 miss = zero();
        for (int k = 0; k < 4; ++k) {
          if (base_of(k) != base) continue;
          const I16 level = value + modifiers[k];
          const I16 voters = clusters[k].count & all_bits(level == clamp(level, 0, 255));
          count += voters;
          miss += hn::IfThenZeroElse(voters == zero(), clusters[k].sum[c] - voters * level);
        }
        const I16 change = round_to_int(to_float(miss) * 16 / to_float(hn::Max(count, splat(1))));
        paint.codes[base][c] = lattice_.nearest(hn::ShiftLeft<4>(value) + change);
      }
    }
  }

  std::array<std::array<I32, 2>, 16> pairs_;
  Plane selectors_;
  Lattice lattice_;
  Paint best_;
  I32 error_;
  const Source& source_;
  std::span<const int> members_;
  Shape shape_;
};

}  // namespace texbake::HWY_NAMESPACE::etc2
HWY_AFTER_NAMESPACE();

#endif
