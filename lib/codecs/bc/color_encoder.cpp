// The colour part of BC1, BC2 and BC3: which kernel each block of a tile gets.

#include "codecs/bc/s3tc.h"
#include "codecs/bc/s3tc_effort.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/bc/color_encoder.cpp"
#include <hwy/foreach_target.h>

#include "codecs/bc/color_box-inl.h"
#include "codecs/bc/color_search-inl.h"
#include "simd/queues-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc1 {
namespace {

using bc::ColorBlockKind;
using bc::ColorEffort;

class TileEncoder {
 public:
  TileEncoder(const Tile& tile, int offset, ColorBlockKind kind, const EncodeSettings& settings)
      : tile_(tile),
        offset_(offset),
        metric_(settings.weights),
        effort_(bc::kColorEfforts[settings.quality - 1]),
        try_three_colors_(kind != ColorBlockKind::FourColor && effort_.three_color.starts > 0),
        has_holes_(kind == ColorBlockKind::Cutout && tile.image.has_alpha_channel()),
        hides_clear_(kind == ColorBlockKind::FourColor && settings.alpha_is_opacity) {}

  void run() {
    if (effort_.four_color.starts == 0) {
      for (int first = 0; first < tile_.count; first += kBatchGroups * kLanes) encode_batch_from_boxes(first);
    } else {
      for (int first = 0; first < tile_.count; first += kLanes) sort_out(Group(tile_, first));
    }
    for (int i = 0; i < solid_.group_count(); ++i) load_and_search(solid_.group(tile_, i), kSolidEffort);
    for (int i = 0; i < varied_.group_count(); ++i) load_and_search(varied_.group(tile_, i), effort_);
    for (int i = 0; i < holed_.group_count(); ++i) {
      const Group group = holed_.group(tile_, i);
      load(group, texels_);
      group.store(encode_with_holes(texels_, metric_, effort_.four_color), offset_);
    }
  }

 private:
  static constexpr ColorEffort kSolidEffort = {.four_color = {.wide_rounding = true},
                                               .three_color = {.wide_rounding = true}};

  static constexpr int kBatchGroups = 4;

  HWY_INLINE void load(const Group& group, Texels& texels) const {
    group.load<kRgb>(texels);
    if (has_holes_ || hides_clear_) group.load<kAlpha>(texels);
  }

  /// Returns the blocks that it has queued.
  HWY_INLINE Mask queue_holed_blocks(const Group& group, const Texels& texels) {
    if (!has_holes_) return in_all_lanes(false);
    const Mask holed = range_of(texels[3]).low < splat(kHoleLimit);
    holed_.add(group, holed);
    return holed;
  }

  HWY_NOINLINE void encode_batch_from_boxes(int first) {
    std::array<BoxFit, kBatchGroups> storage;
    const std::span batch(storage.data(), std::min(kBatchGroups, (tile_.count - first + kLanes - 1) / kLanes));
    for (size_t i = 0; i < batch.size(); ++i) {
      const Group group(tile_, first + i * kLanes);
      load(group, batch[i].texels);
      queue_holed_blocks(group, batch[i].texels);
      if (hides_clear_) fill_hidden_texels(batch[i].texels, 1);
    }
    if (effort_.diagonal_fits == 0) {
      encode_from_diagonals(batch, metric_);
    } else {
      encode_from_fitted_diagonals(batch, metric_, effort_.diagonal_fits > 1);
    }
    for (size_t i = 0; i < batch.size(); ++i) Group(tile_, first + i * kLanes).store(batch[i].words, offset_);
  }

  /// Encodes a group at once if all its blocks take the same kernel, and otherwise queues them by kind.
  HWY_INLINE void sort_out(const Group& group) {
    load(group, texels_);
    const Mask holed = queue_holed_blocks(group, texels_);
    const Mask solid = longest_side(box_of(texels_)) == zero();
    if (!any(hn::Or(solid, holed))) return search(group, effort_);
    solid_.add(group, hn::AndNot(holed, solid));
    varied_.add(group, hn::Not(hn::Or(solid, holed)));
  }

  HWY_INLINE void search(const Group& group, const ColorEffort& effort) {
    const Colors colors = hides_clear_ ? hide_texels(texels_, 1) : all_visible(texels_);
    group.store(encode_by_search(colors, metric_, effort, try_three_colors_), offset_);
  }

  HWY_NOINLINE void load_and_search(const Group& group, const ColorEffort& effort) {
    load(group, texels_);
    search(group, effort);
  }

  Texels texels_;
  const Tile& tile_;
  int offset_;
  Metric metric_;
  const ColorEffort& effort_;
  bool try_three_colors_;
  bool has_holes_;
  bool hides_clear_;
  BlockQueue solid_;
  BlockQueue varied_;
  BlockQueue holed_;
};

}  // namespace

void encode_tile(const Tile& tile, int offset, ColorBlockKind kind, const EncodeSettings& settings) {
  TileEncoder(tile, offset, kind, settings).run();
}

}  // namespace texbake::HWY_NAMESPACE::bc1
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void bc::encode_color(const Tile& tile, int offset, ColorBlockKind kind, const EncodeSettings& settings) {
  TEXBAKE_DISPATCH(bc1::encode_tile)(tile, offset, kind, settings);
}

}  // namespace texbake
#endif
