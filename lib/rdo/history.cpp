// Scores every remembered block against a query, with entries in lanes. Features are 16-bit and lie in pairs, so a dot
// product takes one multiply-add for each pair. Few entries beat the best so far, and only those leave the vectors.

#include "rdo/history.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rdo/history.cpp"
#include <hwy/foreach_target.h>

#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::donors {
namespace {

using rdo::Donor;
using rdo::History;
using rdo::Query;

constexpr int kEntryLanes = kLanes / 2;

/// The best donors so far. Of two with equal scores the first stays ahead, so the width of a vector does not matter.
class Ranking {
 public:
  Ranking(std::span<Donor> best, float limit) : best_(best), limit_(limit) {}

  float limit() const { return limit_; }
  size_t size() const { return size_; }

  void offer(Donor donor) {
    if (!(donor.score < limit_)) return;
    size_ = std::min(size_ + 1, best_.size());
    size_t place = size_ - 1;
    for (; place > 0 && donor.score < best_[place - 1].score; --place) best_[place] = best_[place - 1];
    best_[place] = donor;
    if (size_ == best_.size()) limit_ = best_.back().score;
  }

 private:
  std::span<Donor> best_;
  float limit_;
  size_t size_ = 0;
};

/// A float's bits are its logarithm, with straight lines between the powers of two.
HWY_INLINE hn::Vec<DF> rough_log2(hn::Vec<D32> v) {
  const auto bits = hn::BitCast(D32(), hn::ConvertTo(DF(), v)) - hn::Set(D32(), 127 << 23);
  return hn::ConvertTo(DF(), bits) * hn::Set(DF(), 0x1p-23f);
}

template <int kPairs>
HWY_NOINLINE size_t rank_entries(const History::Entries& entries, const Query& query, std::span<Donor> best) {
  std::array<int32_t, kPairs> wanted;
  std::memcpy(wanted.data(), query.features.data(), sizeof(wanted));
  const auto least_dot = hn::Set(D32(), query.needs_same_sign ? 0 : INT32_MIN);
  Ranking ranking(best, query.limit);
  for (int first = 0; first < entries.size; first += kEntryLanes) {
    const int in_group = first % History::kGroup;
    const int16_t* features = &entries.features[2 * ((first - in_group) * kPairs + in_group)];
    auto sum = hn::Zero(D32());
    HWY_UNROLL(10)
    for (int pair = 0; pair < kPairs; ++pair) {
      const auto theirs = hn::BitCast(D32(), hn::LoadU(D16(), features + 2 * History::kGroup * pair));
      sum += multiply_pairs(theirs, hn::Set(D32(), wanted[pair]));
    }
    const auto dot = hn::ConvertTo(DF(), hn::Max(sum, least_dot));
    const auto blocks = hn::LoadU(D32(), &entries.blocks[first]);
    const auto distance = hn::Set(D32(), query.block) - blocks;
    const auto score = hn::LoadU(DF(), &entries.norms[first]) * hn::Set(DF(), query.norm) +
                       dot * (hn::Set(DF(), query.linear) + dot * hn::Set(DF(), query.square)) +
                       rough_log2(distance) * hn::Set(DF(), query.far);
    const auto is_better =
        hn::And(score < hn::Set(DF(), ranking.limit()), hn::RebindMask(DF(), blocks > hn::Set(D32(), -1)));
    if (HWY_LIKELY(hn::AllFalse(DF(), is_better))) continue;
    std::array<float, kEntryLanes> scores;
    hn::StoreU(score, DF(), scores.data());
    for (uint64_t lanes = lane_bits(DF(), is_better); lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      ranking.offer({entries.blocks[first + lane], scores[lane]});
    }
  }
  return ranking.size();
}

}  // namespace

size_t rank(const History::Entries& entries, const Query& query, std::span<Donor> best) {
  switch (entries.pairs) {
    case 5: return rank_entries<5>(entries, query, best);
    case 8: return rank_entries<8>(entries, query, best);
    default: return rank_entries<10>(entries, query, best);
  }
}

}  // namespace texbake::HWY_NAMESPACE::donors
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

rdo::History::History(int capacity, int feature_count, int block_count)
    : entries_{.pairs = feature_count / 2,
               .features = std::vector<int16_t>(static_cast<size_t>(capacity) * feature_count),
               .norms = std::vector<float>(capacity),
               .blocks = std::vector<int32_t>(capacity, -1)},
      capacity_(capacity),
      serials_(block_count, -1) {}

void rdo::History::add(int block, const Features& features) {
  const int place = added_ % capacity_;
  const int in_group = place % kGroup;
  int norm = 0;
  for (int i = 0; i < 2 * entries_.pairs; ++i) {
    entries_.features[2 * ((place - in_group) * entries_.pairs + i / 2 * kGroup + in_group) + i % 2] = features[i];
    norm += features[i] * features[i];
  }
  entries_.norms[place] = static_cast<float>(norm);
  entries_.blocks[place] = block;
  serials_[block] = added_++;
  entries_.size = std::min(added_, capacity_);
}

bool rdo::History::renew(int block, int donor) {
  const int serial = serials_[donor];
  if (serial < std::max(added_ - capacity_, 0)) return false;
  serials_[block] = serial;
  entries_.blocks[serial % capacity_] = block;
  return true;
}

std::span<rdo::Donor> rdo::History::find(const Query& query, std::span<Donor> best) const {
  return best.first(TEXBAKE_DISPATCH(donors::rank)(entries_, query, best));
}

}  // namespace texbake
#endif
