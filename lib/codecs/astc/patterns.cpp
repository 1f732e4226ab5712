#include "codecs/astc/patterns.h"

#include <algorithm>
#include <bit>
#include <compare>
#include <memory>
#include <optional>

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

constexpr int kSeeds = 1024;

/// Loops over all seeds at once become vector code, which keeps this out of a small image's time.
template <class T>
using BySeed = std::array<T, kSeeds>;

/// Each partition has a sawtooth across the block, and owns the texels where that is the first of the highest.
class Sawteeth {
 public:
  Sawteeth(Extent footprint, int partitions) : partitions_(partitions) {
    const int stretch = footprint.area() < 31 ? 2 : 1;
    for (int seed = 0; seed < kSeeds; ++seed) {
      const uint32_t random = scramble(seed + kSeeds * (partitions - 1));
      std::array<int, 2> shifts = {partitions == 3 ? 6 : 5, (seed & 2) != 0 ? 4 : 5};
      if ((seed & 1) != 0) std::swap(shifts[0], shifts[1]);
      for (int p = 0; p < kMaxPartitions; ++p) {
        starts_[p][seed] = random >> (14 - 4 * p);
        for (int axis = 0; axis < 2; ++axis) {
          const uint32_t root = random >> (8 * p + 4 * axis) & 15;
          slopes_[p][axis][seed] = (root * root >> shifts[axis]) * stretch;
        }
      }
    }
  }

  /// Of the next texel in the row.
  BySeed<uint8_t> next_owners() {
    BySeed<uint8_t> owners = {};
    BySeed<int8_t> highest = {};
    for (int p = 0; p < partitions_; ++p) {
      for (int seed = 0; seed < kSeeds; ++seed) {
        const auto height = static_cast<int8_t>(heights_[p][seed] & 63);
        const uint8_t claim = height > highest[seed] ? p : 0;
        owners[seed] = std::max(owners[seed], claim);
        highest[seed] = std::max(highest[seed], height);
        heights_[p][seed] += slopes_[p][0][seed];
      }
    }
    return owners;
  }

  /// Takes the rows in order.
  void start_row() {
    heights_ = starts_;
    for (int p = 0; p < partitions_; ++p) {
      for (int seed = 0; seed < kSeeds; ++seed) starts_[p][seed] += slopes_[p][1][seed];
    }
  }

 private:
  int partitions_;
  std::array<BySeed<uint8_t>, kMaxPartitions> starts_ = {};
  std::array<BySeed<uint8_t>, kMaxPartitions> heights_ = {};
  std::array<std::array<BySeed<uint8_t>, 2>, kMaxPartitions> slopes_ = {};
};

/// The patterns of all seeds.
struct Traces {
  /// By partition, a byte for each eight texels.
  std::array<std::array<BySeed<uint8_t>, sizeof(TexelSet)>, kMaxPartitions> members = {};
  /// How many pairs of neighbours lie in different partitions.
  BySeed<uint16_t> borders = {};

  Traces(Extent footprint, int partitions) {
    Sawteeth sawteeth(footprint, partitions);
    std::array<BySeed<uint8_t>, kMaxSideTexels> latest;
    for (int y = 0, texel = 0; y < footprint.height; ++y) {
      sawteeth.start_row();
      for (int x = 0; x < footprint.width; ++x, ++texel) {
        const BySeed<uint8_t> owners = sawteeth.next_owners();
        add_borders(owners, x > 0 ? latest[x - 1] : owners, y > 0 ? latest[x] : owners);
        for (int p = 0; p < partitions; ++p) add_members(owners, p, texel);
        latest[x] = owners;
      }
    }
  }

  void add_borders(const BySeed<uint8_t>& owners, const BySeed<uint8_t>& left, const BySeed<uint8_t>& above) {
    for (int seed = 0; seed < kSeeds; ++seed)
      borders[seed] +=
          static_cast<uint8_t>((owners[seed] != left[seed] ? 1 : 0) + (owners[seed] != above[seed] ? 1 : 0));
  }

  void add_members(const BySeed<uint8_t>& owners, uint8_t partition, int texel) {
    const uint8_t bit = 1 << texel % 8;
    BySeed<uint8_t>& bytes = members[partition][texel / 8];
    for (int seed = 0; seed < kSeeds; ++seed) bytes[seed] |= owners[seed] == partition ? bit : 0;
  }

  TexelSet members_of(int seed, int partition) const {
    std::array<uint8_t, sizeof(TexelSet)> bytes;
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = members[partition][i][seed];
    return std::bit_cast<TexelSet>(bytes);
  }
};

/// Equal for patterns that differ only in how they number their partitions. None if one of those is empty.
std::optional<uint64_t> fingerprint_of(const Traces& traces, int partitions, int seed) {
  uint64_t sum = 0;
  for (int p = 0; p < partitions; ++p) {
    const TexelSet members = traces.members_of(seed, p);
    if (members == TexelSet{}) return std::nullopt;
    uint64_t hash = 0;
    for (const uint32_t word : members) hash = std::rotl((hash + word) * 0x9E3779B97F4A7C15, 29);
    sum += hash;
  }
  return sum;
}

Pattern pattern_of(const Traces& traces, int partitions, int seed) {
  Pattern pattern = {.seed = seed};
  for (int p = 0; p < partitions; ++p) {
    pattern.members[p] = traces.members_of(seed, p);
    int size = 0;
    for (const uint32_t word : pattern.members[p]) size += word != 0 ? std::popcount(word) : 0;
    pattern.shares[p] = 1.0f / size;
  }
  return pattern;
}

}  // namespace

std::vector<Pattern> distinct_patterns(Extent footprint, int partitions) {
  const auto traces = std::make_unique<Traces>(footprint, partitions);
  struct Rank {
    int border;
    uint64_t fingerprint;
    int seed;

    auto operator<=>(const Rank&) const = default;
  };
  std::vector<Rank> ranks;
  ranks.reserve(kSeeds);
  for (int seed = 0; seed < kSeeds; ++seed) {
    if (const std::optional<uint64_t> fingerprint = fingerprint_of(*traces, partitions, seed))
      ranks.push_back({traces->borders[seed], *fingerprint, seed});
  }
  std::sort(ranks.begin(), ranks.end());
  const auto are_alike = [](const Rank& a, const Rank& b) { return a.fingerprint == b.fingerprint; };
  ranks.erase(std::unique(ranks.begin(), ranks.end(), are_alike), ranks.end());
  std::vector<Pattern> patterns;
  patterns.reserve(ranks.size());
  for (const Rank& rank : ranks) patterns.push_back(pattern_of(*traces, partitions, rank.seed));
  return patterns;
}

std::vector<uint8_t> owners_by_seed(Extent footprint, int partitions) {
  const size_t texels = footprint.area();
  std::vector<uint8_t> table(kSeeds * texels);
  Sawteeth sawteeth(footprint, partitions);
  for (size_t texel = 0; texel < texels; ++texel) {
    if (texel % footprint.width == 0) sawteeth.start_row();
    const BySeed<uint8_t> owners = sawteeth.next_owners();
    for (size_t seed = 0; seed < kSeeds; ++seed) table[seed * texels + texel] = owners[seed];
  }
  return table;
}

}  // namespace texbake::astc
