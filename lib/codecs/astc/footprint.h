#pragma once

// The configurations that blocks of one size can have, and the tables behind them.

#include <span>
#include <vector>

#include "codecs/astc/block_mode.h"
#include "codecs/astc/lazy.h"
#include "codecs/astc/patterns.h"
#include "codecs/astc/weight_grid.h"
#include "texbake/codec.h"

namespace texbake::astc {

inline constexpr std::array<Extent, 14> kFootprints = {{{4, 4},
                                                        {5, 4},
                                                        {5, 5},
                                                        {6, 5},
                                                        {6, 6},
                                                        {8, 5},
                                                        {8, 6},
                                                        {8, 8},
                                                        {10, 5},
                                                        {10, 6},
                                                        {10, 8},
                                                        {10, 10},
                                                        {12, 10},
                                                        {12, 12}}};

/// How a block's samples are shared among lines through colour space.
enum Layout : uint8_t { kOneLine, kTwoPlanes, kTwoPartitions, kThreePartitions, kFourPartitions };
inline constexpr int kLayouts = 5;

constexpr int partitions_of(Layout layout) { return layout <= kTwoPlanes ? 1 : layout; }
constexpr int planes_of(Layout layout) { return layout == kTwoPlanes ? 2 : 1; }
constexpr int lines_of(Layout layout) { return partitions_of(layout) * planes_of(layout); }

/// A way to divide a block's bits between weights and endpoints.
struct Configuration {
  uint16_t mode;
  /// Its place in the mode table when that is sorted by grid.
  uint16_t queue;
  /// An index into ModeTable::grids.
  uint8_t grid;
  uint8_t weight_range;
  uint8_t pairs;
  /// With one endpoint mode for all partitions, where `pairs` allows that.
  uint8_t endpoint_range;
  /// With a mode for each partition.
  uint8_t mixed_endpoint_range;
  /// The variance of rounding an endpoint value.
  float endpoint_noise;
};

/// The configurations that a quality level considers for a layout.
struct ModeTable {
  /// By width, then height.
  std::vector<Extent> grids;
  /// Each grid's product of GridAxis::noise_gain.
  std::vector<float> noise_gains;
  /// By pairs.
  std::vector<Configuration> configurations;
  /// Where the configurations with each number of pairs start.
  std::array<int, kMaxPairs + 2> starts = {};
  /// A bit for each weight range that is used with a weight for every texel.
  unsigned full_grid_ranges = 0;
};

/// Builds each table when it is first asked for, from any thread.
class Footprint {
 public:
  /// `size` is one of kFootprints.
  static Footprint& of(Extent size);

  Extent size() const { return kFootprints[number_]; }
  const ModeTable& mode_table(int quality, Layout layout);
  /// Every configuration that has a weight for each texel.
  const ModeTable& full_grid_mode_table(Layout layout);
  const std::vector<Pattern>& patterns(int partitions);
  /// One of those.
  const Pattern& pattern(int partitions, int seed);
  /// The partition of each texel, for any seed.
  const uint8_t* owners(int partitions, int seed);
  const WeightGrid& grid(Extent weights);

  explicit Footprint(size_t number) : number_(number) {}

 private:
  template <class Table>
  using BySides = std::array<std::array<Lazy<Table>, kMaxSideTexels + 1>, kMaxSideTexels + 1>;

  size_t number_;
  std::array<std::array<Lazy<ModeTable>, kLayouts>, kMaxQuality> mode_tables_;
  std::array<Lazy<ModeTable>, kLayouts> full_grid_mode_tables_;
  std::array<Lazy<std::vector<Pattern>>, kMaxPartitions + 1> patterns_;
  /// By partitions and seed.
  std::array<Lazy<std::vector<uint16_t>>, kMaxPartitions + 1> pattern_numbers_;
  std::array<Lazy<std::vector<uint8_t>>, kMaxPartitions + 1> owners_;
  BySides<WeightGrid> grids_;
};

}  // namespace texbake::astc
