// The colour part of ETC1 and ETC2: which modes to try, and on which blocks.
//
// A first pass gives every block ETC1's halves, as if nothing clamped, and ETC2's plane. Blocks with much error left
// are queued for the two costly searches: halves that clamp, and the T and H modes. The format is that of the Khronos
// Data Format Specification, "ETC2 Compressed Texture Image Formats".

#include "codecs/etc/etc.h"
#include "codecs/etc/etc_effort.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/etc/color_encoder.cpp"
#include <hwy/foreach_target.h>

#include "codecs/etc/halves-inl.h"
#include "codecs/etc/planar-inl.h"
#include "codecs/etc/two_colors-inl.h"
#include "simd/queues-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc2 {
namespace {

using etc::ColorKind;

constexpr int kLeastSolidAlpha = 128;

/// A bit for each texel with alpha below `limit`, in the order of the selectors.
HWY_NOINLINE I16 texels_below(const Plane& alpha, int limit) {
  I16 bits = zero();
  for (int i = 0; i < 16; ++i) bits |= hn::IfThenElseZero(alpha[i] < splat(limit), splat(1 << etc::transposed(i)));
  return bits;
}

/// Gives each texel with alpha below `limit` the colour of a near one that shows, so that it asks for no colour of its
/// own. A block in which none shows keeps its colours.
HWY_NOINLINE void cover_hidden_texels(Texels& texels, int limit) {
  Plane alpha = texels[3];
  for (const size_t partner : {1, 4, 2, 8}) {
    for (size_t i = 0; i < 16; ++i) {
      const Mask takes = hn::AndNot(alpha[i ^ partner] < splat(limit), alpha[i] < splat(limit));
      for (size_t c = 0; c < 3; ++c) texels[c][i] = select(takes, texels[c][i ^ partner], texels[c][i]);
      alpha[i] = hn::Max(alpha[i], alpha[i ^ partner]);
    }
  }
}

/// The largest difference between two texels in one channel.
HWY_NOINLINE I16 contrast_of(const Texels& texels) { return longest_side(box_of(texels)); }

/// Whether a palette that suits the block may reach past 0 or 255. The margin is empirical: a wider one queues
/// more blocks for the second pass.
HWY_NOINLINE Mask may_clamp(const Texels& texels, I16 contrast) {
  I16 room = splat(255);
  const Box box = box_of(texels);
  for (size_t c = 0; c < 3; ++c) room = hn::Min(room, hn::Min(box[c].low, splat(255) - box[c].high));
  return room < scale_rounded(contrast, 2, 5) + splat(4);
}

/// The best encoding so far of each block in a tile.
class EncodedBlocks {
 public:
  HWY_NOINLINE void set(const Group& group, const Encoded& encoded) {
    for (size_t i = 0; i < 4; ++i) words_[i].scatter(group, encoded.words[i]);
    error_[0].scatter(group, narrow(low_bits<15>(encoded.error)));
    error_[1].scatter(group, narrow(shift_right<15>(encoded.error)));
  }

  HWY_NOINLINE Encoded get(const Group& group) const {
    return {{words_[0].gather(group), words_[1].gather(group), words_[2].gather(group), words_[3].gather(group)},
            widen(error_[0].gather(group)) + widen(error_[1].gather(group)) * splat_wide(1 << 15)};
  }

 private:
  std::array<BlockValues, 4> words_;
  std::array<BlockValues, 2> error_;
};

class ColorEncoder {
 public:
  ColorEncoder(const Tile& tile, int offset, ColorKind kind, const EncodeSettings& settings)
      : source_{.metric = LumaWeights(settings.weights), .kind = kind},
        tile_(tile),
        effort_(etc::kColorEfforts[settings.quality - 1]),
        offset_(offset),
        hides_clear_(tile.ignores_clear_color && tile.image.has_alpha_channel()) {}

  void run() {
    const bool cutout = source_.kind == ColorKind::Cutout && tile_.image.has_alpha_channel();
    for (int first = 0; first < tile_.count; first += kLanes) {
      const Group group(tile_, first);
      cutout ? sort_by_holes(group) : first_pass(group, in_all_lanes(true));
    }
    for (int i = 0; i < opaque_.group_count(); ++i) first_pass(opaque_.group(tile_, i), in_all_lanes(true));
    later_passes();
    source_.has_holes = true;
    for (int i = 0; i < holed_.group_count(); ++i) first_pass(holed_.group(tile_, i), in_all_lanes(true));
    later_passes();
  }

 private:
  static HWY_INLINE BlockWords all_holes() { return {zero(), zero(), splat(0xFFFF), zero()}; }

  /// Queues the blocks that have some holes. Opaque ones are encoded at once if they fill most of the lanes.
  HWY_NOINLINE void sort_by_holes(const Group& group) {
    group.load<kAlpha>(source_.texels);
    const Range alpha = range_of(source_.texels[3]);
    const Mask opaque = alpha.low > splat(kLeastSolidAlpha - 1);
    holed_.add(group, hn::AndNot(opaque, alpha.high > splat(kLeastSolidAlpha - 1)));
    if (hn::CountTrue(D16(), opaque) > kLanes * 2 / 3) return first_pass(group, opaque);
    opaque_.add(group, opaque);
    store_big_endian(group, all_holes(), offset_);
  }

  HWY_NOINLINE void load(const Group& group) {
    group.load<kRgb>(source_.texels);
    if (source_.has_holes || hides_clear_) {
      group.load<kAlpha>(source_.texels);
      cover_hidden_texels(source_.texels, source_.has_holes ? kLeastSolidAlpha : 1);
    }
    source_.measure();
  }

  HWY_INLINE void store(const Group& group, BlockWords words) const {
    if (source_.has_holes) {
      const I16 holes = texels_below(source_.texels[3], kLeastSolidAlpha);
      words[2] |= holes;
      words[3] = hn::AndNot(holes, words[3]);
    }
    store_big_endian(group, words, offset_);
  }

  static HWY_INLINE Mask exceeds(const Encoded& encoded, int limit) {
    return splat_wide(limit * (LumaWeights::kTotal / 3)) < encoded.error;
  }

  /// A kernel runs if any block needs it, but counts only for those that do: no block may depend on its neighbours.
  HWY_INLINE Encoded encode_as_etc1(Mask solid, Mask flat) const {
    Encoded best = any(hn::Not(solid)) ? encode_halves(source_, effort_.first) : Encoded{all_holes(), worst_error()};
    if (!any(flat)) return best;
    best.error = select(solid, worst_error(), best.error);
    const Encoded as_flat = encode_flat(source_);
    best.keep_better({as_flat.words, select(flat, as_flat.error, worst_error())});
    return best;
  }

  /// Encodes the `wanted` blocks, and queues those that deserve more. The others become holes.
  HWY_NOINLINE void first_pass(const Group& group, Mask wanted) {
    load(group);
    const I16 contrast = effort_.flat_below > 0 ? contrast_of(source_.texels) : splat(255);
    const Mask solid = contrast == zero();
    Encoded best = encode_as_etc1(solid, contrast < splat(effort_.flat_below));
    const bool is_etc2 = source_.kind != ColorKind::Etc1;
    if (is_etc2 && !source_.has_holes) best.keep_better(encode_planar(source_, effort_.planar_moves));
    store(group, select(wanted, best.words, all_holes()));

    Mask second = hn::And(hn::AndNot(solid, wanted), exceeds(best, effort_.second_above));
    if (any(second) && !effort_.second_without_clamping) second = hn::And(second, may_clamp(source_.texels, contrast));
    const Mask two_colors = hn::And(wanted, exceeds(best, is_etc2 ? effort_.two_colors_above : etc::kNever));
    if (!any(hn::Or(second, two_colors))) return;
    encoded_.set(group, best);
    second_.add(group, second);
    two_colors_.add(group, two_colors);
  }

  /// Empties the queues.
  HWY_NOINLINE void later_passes() {
    for (const BlockQueue* queue : {&second_, &two_colors_}) {
      for (int i = 0; i < queue->group_count(); ++i) {
        const Group group = queue->group(tile_, i);
        load(group);
        Encoded best = encoded_.get(group);
        best.keep_better(queue == &second_ ? encode_halves(source_, effort_.second)
                                           : encode_two_colors(source_, effort_.two_colors));
        encoded_.set(group, best);
        store(group, best.words);
      }
    }
    second_ = two_colors_ = {};
  }

  Source source_;
  const Tile& tile_;
  const etc::ColorEffort& effort_;
  int offset_;
  bool hides_clear_;
  EncodedBlocks encoded_;
  BlockQueue opaque_;
  BlockQueue holed_;
  BlockQueue second_;
  BlockQueue two_colors_;
};

}  // namespace

void encode_color_tile(const Tile& tile, int offset, ColorKind kind, const EncodeSettings& settings) {
  ColorEncoder(tile, offset, kind, settings).run();
}

}  // namespace texbake::HWY_NAMESPACE::etc2
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void etc::encode_color(const Tile& tile, int offset, ColorKind kind, const EncodeSettings& settings) {
  TEXBAKE_DISPATCH(etc2::encode_color_tile)(tile, offset, kind, settings);
}

}  // namespace texbake
#endif
