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

/// Rows are padded to a length that the compiler turns into one vector.
using Owners = std::array<std::array<uint8_t, 16>, 12>;

/// Each partition has a sawtooth across the block, and owns the texels where that is the first of the highest.
Owners owners_for(Extent footprint, int partitions, int seed) {
  const uint32_t random = scramble(seed + 1024 * (partitions - 1));
  std::array<int, 2> shifts = {partitions == 3 ? 6 : 5, (seed & 2) != 0 ? 4 : 5};
  if ((seed & 1) != 0) std::swap(shifts[0], shifts[1]);
  Owners owners = {};
  Owners highest = {};
  for (int p = 0; p < partitions; ++p) {
    const auto slope = [&](int axis) {
      const uint32_t root = random >> (8 * p + 4 * axis) & 15;
      return (root * root >> shifts[axis]) * (footprint.area() < 31 ? 2 : 1);
    };
    std::array<uint8_t, 16> row;
    for (int x = 0; x < 16; ++x) row[x] = slope(0) * x + (random >> (14 - 4 * p));
    for (int y = 0; y < footprint.height; ++y) {
      const uint8_t rise = slope(1) * y;
      for (int x = 0; x < 16; ++x) {
        const uint8_t height = (row[x] + rise) & 63;
        owners[y][x] = height > highest[y][x] ? p : owners[y][x];
        highest[y][x] = std::max(highest[y][x], height);
      }
    }
  }
  return owners;
}

struct Entry {
  int border = 0;
  /// Equal for patterns that differ only in how they number their partitions.
  uint64_t fingerprint = 0;
  int seed = 0;

  bool operator<(const Entry& other) const {
    return std::tie(border, fingerprint, seed) < std::tie(other.border, other.fingerprint, other.seed);
  }
  bool operator==(const Entry& other) const { return fingerprint == other.fingerprint; }
};

/// Fills in the pattern's members, and returns the length of its borders.
int trace(const Owners& owners, Extent footprint, Pattern& pattern) {
  int border = 0;
  for (int y = 0, i = 0; y < footprint.height; ++y) {
    for (int x = 0; x < footprint.width; ++x, ++i) {
      const int owner = owners[y][x];
      pattern.members[owner][i / 32] |= 1U << i % 32;
      border += (owner != owners[y][std::max(x - 1, 0)] ? 1 : 0) + (owner != owners[std::max(y - 1, 0)][x] ? 1 : 0);
    }
  }
  return border;
}

}  // namespace

std::vector<Pattern> distinct_patterns(Extent footprint, int partitions) {
  std::vector<Pattern> all(1024);
  std::vector<Entry> entries;
  for (int seed = 0; seed < 1024; ++seed) {
    Pattern& pattern = all[seed];
    pattern.seed = seed;
    Entry entry = {.border = trace(owners_for(footprint, partitions, seed), footprint, pattern), .seed = seed};
    int filled = 0;
    for (int p = 0; p < partitions; ++p) {
      int size = 0;
      uint64_t hash = 0;
      for (const uint32_t word : pattern.members[p]) {
        size += std::popcount(word);
        hash = std::rotl((hash + word) * 0x9E3779B97F4A7C15, 29);
      }
      entry.fingerprint += hash;
      pattern.shares[p] = 1.0f / std::max(size, 1);
      filled += size > 0 ? 1 : 0;
    }
    if (filled == partitions) entries.push_back(entry);
  }
  std::sort(entries.begin(), entries.end());
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  std::vector<Pattern> patterns;
  patterns.reserve(entries.size());
  for (const Entry& entry : entries) patterns.push_back(all[entry.seed]);
  return patterns;
}

}  // namespace texbake::astc
