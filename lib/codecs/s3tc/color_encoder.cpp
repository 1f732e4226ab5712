// The colour part of BC1, BC2 and BC3: which kernel each block of a tile gets.
//
// The fast levels take color_box-inl.h for every block. The others sort blocks into solid, varied and holed ones for
// color_search-inl.h. The format is that of the Khronos Data Format Specification, "S3TC Compressed Texture Image
// Formats".

#include "codecs/s3tc/s3tc.h"
#include "codecs/s3tc/s3tc_effort.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/s3tc/color_encoder.cpp"
#include <hwy/foreach_target.h>

#include "codecs/s3tc/channel_block-inl.h"
#include "codecs/s3tc/color_box-inl.h"
#include "codecs/s3tc/color_search-inl.h"
#include "simd/queues-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc1 {
namespace {

using bc::ColorBlockKind;
using bc::ColorEffort;

class TileEncoder {
 public:
  TileEncoder(const Tile& tile, int offset, ColorBlockKind kind, const EncodeSettings& settings, bool with_alpha)
      : tile_(tile),
        offset_(offset),
        metric_(settings.weights),
        effort_(bc::kColorEfforts[settings.quality - 1]),
        try_three_colors_(kind != ColorBlockKind::FourColor && effort_.three_color.starts > 0),
        has_holes_(kind == ColorBlockKind::Cutout && tile.image.has_alpha_channel()),
        hides_clear_(kind == ColorBlockKind::FourColor && tile.ignores_clear_color),
        with_alpha_(with_alpha) {}

  void run() {
    if (effort_.four_color.starts == 0) {
      encode_from_boxes();
    } else {
      for (int first = 0; first < tile_.count; first += kLanes) sort_out(Group(tile_, first));
    }
    for (int i = 0; i < solid_.group_count(); ++i) load_and_search(solid_.group(tile_, i), kSolidEffort);
    for (int i = 0; i < varied_.group_count(); ++i) load_and_search(varied_.group(tile_, i), effort_);
    for (int i = 0; i < holed_.group_count(); ++i) {
      const Group group = holed_.group(tile_, i);
      load(group, texels_, box_);
      group.store(encode_with_holes(texels_, metric_, effort_.four_color), offset_);
    }
  }

 private:
  static constexpr ColorEffort kSolidEffort = {.four_color = {.wide_rounding = true},
                                               .three_color = {.wide_rounding = true}};

  static constexpr int kBatchGroups = 4;

  HWY_INLINE void load(const Group& group, Texels& texels, Box& box) const {
    const bool needs_alpha = has_holes_ || hides_clear_ || with_alpha_;
    needs_alpha ? group.load<kRgba>(texels, box) : group.load<kRgb>(texels, box);
  }

  /// Returns the blocks that it has queued.
  HWY_INLINE Mask queue_holed_blocks(const Group& group, const Box& box) {
    if (!has_holes_) return in_all_lanes(false);
    const Mask holed = box[3].low < splat(kHoleLimit);
    holed_.add(group, holed);
    return holed;
  }

  HWY_NOINLINE void encode_from_boxes() {
    std::array<BoxFit, kBatchGroups> batch;
    size_t size = 0;
    for (int first = 0; first < tile_.count; first += kLanes) {
      BoxFit& fit = batch[size];
      start_box_fit(first, fit);
      if (effort_.diagonal_fits == 0 && !any(longest_side(fit.box) > zero())) {
        Group(tile_, first).store(encode_solid(fit.box), offset_);
      } else if (++size == batch.size()) {
        finish_box_fits(batch);
        size = 0;
      }
    }
    finish_box_fits({batch.data(), size});
  }

  HWY_INLINE void start_box_fit(int first, BoxFit& fit) {
    const Group group(tile_, first);
    fit.first_block = first;
    load(group, fit.texels, fit.box);
    if (with_alpha_) bc4::encode_range(group, 0, {fit.texels[3], 255}, fit.box[3]);
    queue_holed_blocks(group, fit.box);
    if (hides_clear_ && any(fit.box[3].low == zero())) {
      fill_hidden_texels(fit.texels, 1);
      fit.box = box_of(fit.texels);
    }
  }

  HWY_NOINLINE void finish_box_fits(std::span<BoxFit> batch) const {
    if (effort_.diagonal_fits == 0) {
      encode_from_diagonals(batch, metric_);
    } else {
      encode_from_fitted_diagonals(batch, metric_, effort_.diagonal_fits > 1);
    }
    for (const BoxFit& fit : batch) Group(tile_, fit.first_block).store(fit.words, offset_);
  }

  /// Encodes a group at once if all its blocks take the same kernel, and otherwise queues them by kind.
  HWY_INLINE void sort_out(const Group& group) {
    load(group, texels_, box_);
    const Mask holed = queue_holed_blocks(group, box_);
    const Mask solid = longest_side(box_) == zero();
    if (!any(hn::Or(solid, holed))) return search(group, effort_);
    solid_.add(group, hn::AndNot(holed, solid));
    varied_.add(group, hn::Not(hn::Or(solid, holed)));
  }

  HWY_INLINE void search(const Group& group, const ColorEffort& effort) {
    const Colors colors = hides_clear_ ? hide_texels(texels_, 1) : all_visible(texels_);
    group.store(encode_by_search(colors, metric_, effort, try_three_colors_), offset_);
  }

  HWY_NOINLINE void load_and_search(const Group& group, const ColorEffort& effort) {
    load(group, texels_, box_);
    search(group, effort);
  }

  Texels texels_;
  Box box_;
  const Tile& tile_;
  int offset_;
  ColorWeights metric_;
  const ColorEffort& effort_;
  bool try_three_colors_;
  bool has_holes_;
  bool hides_clear_;
  /// BC3's alpha is encoded here too, from its range.
  bool with_alpha_;
  BlockQueue solid_;
  BlockQueue varied_;
  BlockQueue holed_;
};

}  // namespace

void encode_tile(const Tile& tile, int offset, ColorBlockKind kind, const EncodeSettings& settings, bool with_alpha) {
  TileEncoder(tile, offset, kind, settings, with_alpha).run();
}

}  // namespace texbake::HWY_NAMESPACE::bc1
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void bc::encode_color(const Tile& tile, int offset, ColorBlockKind kind, const EncodeSettings& settings) {
  TEXBAKE_DISPATCH(bc1::encode_tile)(tile, offset, kind, settings, false);
}

void bc::encode_bc3(const Tile& tile, const EncodeSettings& settings) {
  // Colour has most of the error, so at the fast levels the time goes there.
  const int alpha_quality = settings.quality == 2 || settings.quality == 3 ? settings.quality - 1 : settings.quality;
  // Alpha from its range alone costs less than loading the tile a second time.
  const bool with_alpha = kChannelEfforts[alpha_quality - 1].eight_level.insets == 0 &&
                          kColorEfforts[settings.quality - 1].four_color.starts == 0;
  if (!with_alpha) encode_channel(tile, 0, kAlpha, false, alpha_quality);
  TEXBAKE_DISPATCH(bc1::encode_tile)(tile, 8, ColorBlockKind::FourColor, settings, with_alpha);
}

}  // namespace texbake
#endif
