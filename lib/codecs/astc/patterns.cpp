#include "codecs/astc/patterns.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace texbake::astc {
namespace {

uint32_t scramble(uint32_t value) {
  value ^= value >> 15;
  value *= (1U - (1U << 17)) * 129U * 17U;
  value ^= value >> 5;
  value *= 65537U;
  value ^= value >> 7;
  value ^= value >> 3;
  value ^= value << 6;
  return value ^ value >> 17;
}

/// A byte for each of eight texels in a row. Working on them at once keeps this out of a small image's time.
using Strip = uint64_t;
constexpr Strip kOnes = 0x0101010101010101;

/// A bit for each byte, which must be 0 or 1.
uint32_t gather_bits(Strip flags) { return flags * 0x0102040810204080 >> 56; }

/// How many of the texels in `inside` have different owners.
int count_changes(Strip a, Strip b, Strip inside) {
  return static_cast<int>((((a ^ b) | (a ^ b) >> 1) & inside) * kOnes >> 56);
}

/// Each partition has a sawtooth across the block, and owns the texels where that is the first of the highest.
class Sawteeth {
 public:
  Sawteeth(Extent footprint, int partitions, int seed) : partitions_(partitions) {
    const uint32_t random = scramble(seed + 1024 * (partitions - 1));
    std::array<int, 2> shifts = {partitions == 3 ? 6 : 5, (seed & 2) != 0 ? 4 : 5};
    if ((seed & 1) != 0) std::swap(shifts[0], shifts[1]);
    for (int p = 0; p < partitions; ++p) {
      starts_[p] = random >> (14 - 4 * p);
      for (int axis = 0; axis < 2; ++axis) {
        const uint32_t root = random >> (8 * p + 4 * axis) & 15;
        slopes_[p][axis] = (root * root >> shifts[axis]) * (footprint.area() < 31 ? 2 : 1);
      }
    }
  }

  Strip owners(int left, int y) const {
    Strip owners = 0;
    Strip highest = 0;
    for (int p = 0; p < partitions_; ++p) {
      const Strip ramp = slopes_[p][0] * Strip{0x0706050403020100} & 63 * kOnes;
      const Strip heights =
          (ramp + ((starts_[p] + slopes_[p][0] * left + slopes_[p][1] * y) & 63) * kOnes) & 63 * kOnes;
      const Strip higher = ((heights + 63 * kOnes - highest) >> 6 & kOnes) * 255;
      owners ^= (owners ^ p * kOnes) & higher;
      highest ^= (highest ^ heights) & higher;
    }
    return owners;
  }

 private:
  int partitions_;
  std::array<uint32_t, kMaxPartitions> starts_ = {};
  std::array<std::array<uint32_t, 2>, kMaxPartitions> slopes_ = {};
};

/// Fills in the pattern's members and border.
void trace(Extent footprint, int partitions, Pattern& pattern) {
  const Sawteeth sawteeth(footprint, partitions, pattern.seed);
  std::array<Strip, 2> above = {};
  for (int y = 0; y < footprint.height; ++y) {
    for (int left = 0; left < footprint.width; left += 8) {
      const Strip owners = sawteeth.owners(left, y);
      const Strip inside = kOnes >> 8 * std::max(0, left + 8 - footprint.width);
      pattern.border += count_changes(owners, owners << 8 | (left == 0 ? owners & 3 : above[0] >> 56), inside);
      if (y > 0) pattern.border += count_changes(owners, above[left / 8], inside);
      above[left / 8] = owners;
      const unsigned first = y * footprint.width + left;
      for (int p = 0; p < partitions; ++p) {
        const Strip others = owners ^ p * kOnes;
        const uint64_t bits = uint64_t{gather_bits(~(others | others >> 1) & inside)} << first % 32;
        pattern.members[p][first / 32] |= bits;
        if (first % 32 > 24) pattern.members[p][first / 32 + 1] |= bits >> 32;
      }
    }
  }
}

/// Fills in the shares and the fingerprint. False if a partition is empty.
bool measure(int partitions, Pattern& pattern) {
  for (int p = 0; p < partitions; ++p) {
    int size = 0;
    uint64_t hash = 0;
    for (const uint32_t word : pattern.members[p]) {
      size += word != 0 ? std::popcount(word) : 0;
      hash = std::rotl((hash + word) * 0x9E3779B97F4A7C15, 29);
    }
    if (size == 0) return false;
    pattern.fingerprint += hash;
    pattern.shares[p] = 1.0f / size;
  }
  return true;
}

}  // namespace

std::vector<Pattern> distinct_patterns(Extent footprint, int partitions) {
  std::vector<Pattern> patterns;
  patterns.reserve(1024);
  for (int seed = 0; seed < 1024; ++seed) {
    Pattern pattern = {.seed = seed};
    trace(footprint, partitions, pattern);
    if (measure(partitions, pattern)) patterns.push_back(pattern);
  }
  std::sort(patterns.begin(), patterns.end(), [](const Pattern& a, const Pattern& b) {
    return std::tie(a.border, a.fingerprint, a.seed) < std::tie(b.border, b.fingerprint, b.seed);
  });
  const auto are_alike = [](const Pattern& a, const Pattern& b) { return a.fingerprint == b.fingerprint; };
  patterns.erase(std::unique(patterns.begin(), patterns.end(), are_alike), patterns.end());
  return patterns;
}

}  // namespace texbake::astc
