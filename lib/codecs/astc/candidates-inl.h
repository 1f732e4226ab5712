// What prediction hands on to trials. Candidates are regrouped by grid on the way, so each carries its own modes and
// finds its first endpoints in a table.

#if defined(TEXBAKE_CODECS_ASTC_CANDIDATES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ASTC_CANDIDATES_INL_H
#undef TEXBAKE_CODECS_ASTC_CANDIDATES_INL_H
#else
#define TEXBAKE_CODECS_ASTC_CANDIDATES_INL_H
#endif

#include <vector>

#include "codecs/astc/batch-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::astc_lanes {

/// A configuration that is worth trying on a block.
struct Candidate {
  Subject subject;
  Layout layout;
  bool mixes_modes;
  const Configuration* configuration;
  /// Predicted at first, and measured once it has been tried.
  float error;
  /// The part of the prediction that is not rounding noise: what lies off the lines, and what the grid cannot follow.
  float floor;
  /// A byte for each partition.
  uint32_t modes;
  /// Its place in the SeedTable.
  int seeds;

  int endpoint_range() const {
    return mixes_modes ? configuration->mixed_endpoint_range : configuration->endpoint_range;
  }
};
using Candidates = std::array<Candidate*, kBatch>;

/// The ends that prediction found for each partition, packed, as a start for trials.
class SeedTable {
 public:
  /// The place of lane 0 of the next batch. Its other lanes follow.
  int next_place() const { return static_cast<int>(words_.size()); }
  void reserve_more(size_t partitions, bool is_hdr) { words_.reserve(words_.size() + partitions * (is_hdr ? 4 : 2)); }

  /// Takes a batch's partitions in order.
  HWY_INLINE void add(const Batch& batch, const Ends& ends) {
    for (Color end : ends) {
      if (batch.pixels().is_hdr()) {
        for (const Int word : pack_wide(plus(end, batch.origin))) append(word);
      } else {
        for (Real& value : end) value = nearest(clamp(value, 0, 255));
        append(pack_color(end));
      }
    }
  }

  HWY_INLINE Ends get(const Batch& batch, Int places, int partition) const {
    const auto word = [&](int number) HWY_ATTR { return hn::GatherIndex(D32(), &words_[number * kBatch], places); };
    if (!batch.pixels().is_hdr()) return {unpack_color(word(2 * partition)), unpack_color(word(2 * partition + 1))};
    return {minus(unpack_wide(word(4 * partition), word(4 * partition + 1)), batch.origin),
            minus(unpack_wide(word(4 * partition + 2), word(4 * partition + 3)), batch.origin)};
  }

 private:
  HWY_INLINE void append(Int word) {
    words_.resize(words_.size() + kBatch);
    hn::StoreU(word, D32(), &words_[words_.size() - kBatch]);
  }

  std::vector<int32_t> words_;
};

}  // namespace texbake::HWY_NAMESPACE::astc_lanes
HWY_AFTER_NAMESPACE();

#endif
