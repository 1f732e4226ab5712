// What one pass over a tile leaves for a later one: which blocks to visit again, and what is known of them.

#if defined(TEXBAKE_SIMD_QUEUES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_SIMD_QUEUES_INL_H
#undef TEXBAKE_SIMD_QUEUES_INL_H
#else
#define TEXBAKE_SIMD_QUEUES_INL_H
#endif

#include <bit>

#include "simd/blocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

/// Blocks of one tile that deserve a costlier kernel. Collecting them first keeps that kernel's lanes full.
class BlockQueue {
 public:
  HWY_INLINE void add(const Group& group, Mask wanted) {
    // CompressStore would be shorter, but Highway 1.0 copies a 2 KiB table each time that it is called for AVX2.
    for (uint64_t lanes = lane_bits(D16(), hn::And(wanted, group.in_use())); lanes != 0; lanes &= lanes - 1) {
      indices_[size_++] = static_cast<int16_t>(group.index(std::countr_zero(lanes)));
    }
  }

  int group_count() const { return (size_ + kLanes - 1) / kLanes; }
  Group group(const Tile& tile, int number) const {
    stop_if_cancelled();
    return {tile, &indices_[number * kLanes], std::min(kLanes, size_ - number * kLanes)};
  }

 private:
  std::array<int16_t, kTileBlocks + kLanes> indices_;
  int size_ = 0;
};

/// A 16-bit value for each block of a tile, which each pass reads and writes in its own grouping.
struct BlockValues {
  alignas(64) std::array<int16_t, kTileBlocks> values;

  /// Those of blocks `first` onwards, which is a multiple of kLanes.
  HWY_INLINE I16 load(int first) const { return hn::Load(D16(), &values[first]); }
  HWY_INLINE void store(int first, I16 v) { hn::Store(v, D16(), &values[first]); }

  /// Spare lanes get 0.
  HWY_INLINE I16 gather(const Group& group) const {
    alignas(64) std::array<int16_t, kLanes> lanes = {};
    for (int lane = 0; lane < group.count(); ++lane) lanes[lane] = values[group.index(lane)];
    return hn::Load(D16(), lanes.data());
  }

  HWY_INLINE void scatter(const Group& group, I16 v) {
    alignas(64) std::array<int16_t, kLanes> lanes;
    hn::Store(v, D16(), lanes.data());
    for (int lane = 0; lane < group.count(); ++lane) values[group.index(lane)] = lanes[lane];
  }
};

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
