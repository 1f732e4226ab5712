#include "codecs/astc/footprint.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <tuple>

#include "codecs/astc/astc_effort.h"
#include "codecs/astc/mode_ranking.h"
#include "codecs/astc/quantization.h"

namespace texbake::astc {
namespace {

/// 4x4 weights of 16 levels, which leave room for fine endpoints. The ranking follows the blocks with the most error,
/// so without this a short mode table would make smooth areas blotchy.
constexpr uint16_t kSmoothMode = 0x242;

struct NumberedMode : BlockMode {
  uint16_t bits;
};

/// Those that are legal in some footprint. By grid, and the finest range first.
std::vector<NumberedMode> sorted_modes(std::span<const uint16_t> numbers) {
  std::vector<NumberedMode> modes;
  for (const uint16_t bits : numbers) {
    if (const std::optional<BlockMode> mode = parse_block_mode(bits)) modes.push_back({*mode, bits});
  }
  const auto order = [](const NumberedMode& m) {
    return std::tuple(m.grid.width, m.grid.height, -m.weight_range, m.bits);
  };
  std::sort(modes.begin(), modes.end(), [&](const auto& a, const auto& b) { return order(a) < order(b); });
  return modes;
}

const std::vector<NumberedMode>& all_modes() {
  static const std::vector<NumberedMode> modes = [] {
    std::array<uint16_t, kAllModes> numbers;
    std::iota(numbers.begin(), numbers.end(), 0);
    return sorted_modes(numbers);
  }();
  return modes;
}

/// The first `count` of the ranking, or every legal mode if it is not that long.
std::vector<NumberedMode> modes_for(size_t footprint, Layout layout, size_t count) {
  const auto& ranking = kModeRanking[4 * footprint + std::min(layout, kThreePartitions)];
  std::vector<uint16_t> ranked(ranking.begin(), ranking.begin() + std::min(count, ranking.size()));
  if (layout == kOneLine) ranked.push_back(kSmoothMode);
  std::vector<NumberedMode> modes = count <= ranking.size() ? sorted_modes(ranked) : all_modes();
  const Extent size = kFootprints[footprint];
  std::erase_if(modes, [&](const NumberedMode& mode) {
    return mode.grid.width > size.width || mode.grid.height > size.height || mode.dual_plane != (layout == kTwoPlanes);
  });
  return modes;
}

void add_configurations(const std::vector<NumberedMode>& modes, Extent footprint, Layout layout, int pairs,
                        ModeTable& table) {
  const int partitions = partitions_of(layout);
  int grid = 0;
  int finest_so_far = 0;
  for (const NumberedMode& mode : modes) {
    if (table.grids[grid] != mode.grid) {
      ++grid;
      finest_so_far = 0;
    }
    const int mixed_range = endpoint_range_of(mode, partitions, pairs, true);
    const int range = pairs % partitions == 0 ? endpoint_range_of(mode, partitions, pairs, false) : mixed_range;
    // Coarser weights are of use only if they buy finer endpoints.
    if (range < kCoarsestEndpointRange || range <= finest_so_far) continue;
    finest_so_far = range;
    const float step = 255.0f / (kRanges[range].levels() - 1);
    table.configurations.push_back({
        .mode = mode.bits,
        .grid = static_cast<uint8_t>(grid),
        .weight_range = static_cast<uint8_t>(mode.weight_range),
        .pairs = static_cast<uint8_t>(pairs),
        .endpoint_range = static_cast<uint8_t>(range),
        .mixed_endpoint_range = static_cast<uint8_t>(mixed_range),
        .endpoint_noise = (step * step - 1) / 12,
    });
    if (mode.grid == footprint) table.full_grid_ranges |= 1U << mode.weight_range;
  }
}

ModeTable make_mode_table(const std::vector<NumberedMode>& modes, Extent footprint, Layout layout) {
  ModeTable table;
  for (const NumberedMode& mode : modes) {
    if (!table.grids.empty() && table.grids.back() == mode.grid) continue;
    table.grids.push_back(mode.grid);
    table.noise_gains.push_back(grid_axis(footprint.width, mode.grid.width).noise_gain *
                                grid_axis(footprint.height, mode.grid.height).noise_gain);
  }
  const int partitions = partitions_of(layout);
  for (int pairs = partitions; pairs <= kMaxPairs; ++pairs) {
    if (pairs <= 4 * partitions) add_configurations(modes, footprint, layout, pairs, table);
    table.starts[pairs + 1] = static_cast<int>(table.configurations.size());
  }
  std::vector<uint16_t> places(table.grids.size() + 1);
  for (const Configuration& configuration : table.configurations) ++places[configuration.grid + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  for (Configuration& configuration : table.configurations) configuration.queue = places[configuration.grid]++;
  return table;
}

}  // namespace

Footprint& Footprint::of(Extent size) {
  static std::array<Lazy<std::unique_ptr<Footprint>>, kFootprints.size()> footprints;
  const size_t number = std::find(kFootprints.begin(), kFootprints.end(), size) - kFootprints.begin();
  return *footprints.at(number).get([&] { return std::make_unique<Footprint>(number); });
}

const ModeTable& Footprint::mode_table(int quality, Layout layout) {
  return mode_tables_[quality - 1][layout].get([&] {
    return make_mode_table(modes_for(number_, layout, effort_for(quality).searches[layout].modes), size(), layout);
  });
}

const ModeTable& Footprint::full_grid_mode_table(Layout layout) {
  return full_grid_mode_tables_[layout].get([&] {
    std::vector<NumberedMode> modes = modes_for(number_, layout, kAllModes);
    std::erase_if(modes, [&](const NumberedMode& mode) { return mode.grid != size(); });
    return make_mode_table(modes, size(), layout);
  });
}

const std::vector<Pattern>& Footprint::patterns(int partitions) {
  return patterns_[partitions].get([&] { return distinct_patterns(size(), partitions); });
}

const Pattern& Footprint::pattern(int partitions, int seed) {
  const std::vector<Pattern>& all = patterns(partitions);
  const std::vector<uint16_t>& numbers = pattern_numbers_[partitions].get([&] {
    std::vector<uint16_t> by_seed(kAllPatterns);
    for (size_t i = 0; i < all.size(); ++i) by_seed[all[i].seed] = static_cast<uint16_t>(i);
    return by_seed;
  });
  return all[numbers[seed]];
}

const uint8_t* Footprint::owners(int partitions, int seed) {
  return &owners_[partitions].get([&] { return owners_by_seed(size(), partitions); })[seed * size().area()];
}

const WeightGrid& Footprint::grid(Extent weights) {
  return grids_[weights.width][weights.height].get([&] { return make_weight_grid(size(), weights); });
}

}  // namespace texbake::astc
