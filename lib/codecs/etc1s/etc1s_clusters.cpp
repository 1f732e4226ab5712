// The first endpoint codebook: blocks' own endpoints, split into clusters for as long as that gains more than it costs.

#include <cmath>

#include "codecs/etc1s/etc1s_work.h"

namespace texbake::etc1s {
namespace {

constexpr size_t kMostColorEntries = 12000, kMostAlphaEntries = 254;

/// R, G, B and contrast, scaled so that a squared distance is the error of giving one block the other's endpoint.
using Position = std::array<float, 4>;

/// The blocks that chose one Cell.
struct Point {
  Position position;
  /// The sum of their importances, as a multiple of the plain one.
  float weight;
  float blocks;
  Cell cell;
};

float contrast_of(int table) {
  return static_cast<float>(etc::kSmallModifiers[table] + etc::kLargeModifiers[table]) / 2;
}

float dot(const Position& a, const Position& b) { return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3]); }

Position operator-(const Position& a, const Position& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]};
}

void add_scaled(Position& sum, const Position& v, float factor) {
  for (size_t i = 0; i < 4; ++i) sum[i] += v[i] * factor;
}

struct Cluster {
  std::span<Point> points;
  Position mean = {};
  float weight = 0;
  float blocks = 0;
};

Cluster cluster_of(std::span<Point> points) {
  Cluster cluster = {points};
  for (const Point& point : points) {
    add_scaled(cluster.mean, point.position, point.weight);
    cluster.weight += point.weight;
    cluster.blocks += point.blocks;
  }
  for (float& value : cluster.mean) value /= std::max(cluster.weight, 1e-6f);
  return cluster;
}

/// The direction of greatest spread, by power iteration.
Position main_axis(const Cluster& cluster) {
  std::array<Position, 4> covariance = {};
  for (const Point& point : cluster.points) {
    const Position offset = point.position - cluster.mean;
    for (size_t row = 0; row < 4; ++row) add_scaled(covariance[row], offset, offset[row] * point.weight);
  }
  size_t widest = 0;
  for (size_t i = 1; i < 4; ++i) widest = covariance[i][i] > covariance[widest][widest] ? i : widest;
  Position axis = covariance[widest];
  for (int step = 0; step < 3; ++step) {
    const float scale =
        1 / std::max({std::abs(axis[0]), std::abs(axis[1]), std::abs(axis[2]), std::abs(axis[3]), 1e-6f});
    Position next = {};
    for (size_t row = 0; row < 4; ++row) add_scaled(next, covariance[row], axis[row] * scale);
    axis = next;
  }
  return axis;
}

/// Unlike std::partition, it leaves the same order in every standard library, and so the same float sums.
std::array<Cluster, 2> split(std::span<Point> points, const Position& normal, float threshold) {
  size_t below = 0;
  for (Point& point : points) {
    const bool is_below = dot(point.position, normal) < threshold;
    std::swap(point, points[below]);
    below += is_below ? 1 : 0;
  }
  return {cluster_of(points.first(below)), cluster_of(points.subspan(below))};
}

class Tree {
 public:
  /// `entries` by Cell is filled as the leaves are added to the book.
  Tree(const Objective& objective, EndpointBook& book, std::vector<uint32_t>& entries)
      : bit_price_(objective.bit_price), book_(book), entries_(entries) {
    const std::array<float, 3>& weights = objective.weights;
    // An unread channel must still come back from a position.
    for (size_t c = 0; c < 3; ++c) scales_[c] = 4 * std::sqrt(std::max(weights[c], 1e-4f));
    // Selectors make up for some of a wrong table.
    scales_[3] = 4 * std::sqrt(weights[0] + weights[1] + weights[2]) * 0.7f;
  }

  Position position_of(Cell cell) const {
    const auto channel = [&](int c) {
      const Cell stored = cell >> (cell < kColorCells ? 3 + 5 * c : 3) & 31;
      return static_cast<float>(stored * 33 >> 2) * scales_[c];
    };
    return {channel(0), channel(1), channel(2), contrast_of(cell % 8) * scales_[3]};
  }

  /// Adds at most `budget` entries. Each comes next to its nearest relatives, so that steps between indices are short.
  void add_leaves(const Cluster& cluster, size_t budget) {
    if (budget < 2 || cluster.points.size() < 2) return add_leaf(cluster);
    const Position axis = main_axis(cluster);
    std::array<Cluster, 2> parts = split(cluster.points, axis, dot(cluster.mean, axis));
    const Position gap = parts[1].mean - parts[0].mean;
    const float gain = dot(gap, gap) * parts[0].weight * parts[1].weight / cluster.weight;
    // An even split adds a bit to the index of each block that is not predicted from a neighbour: about half of them.
    const float bits = kEndpointEntryBits + 2 * parts[0].blocks * parts[1].blocks / cluster.blocks;
    if (gain <= bit_price_ * bits) return add_leaf(cluster);
    if (2 * dot(last_, gap) > dot(parts[0].mean, gap) + dot(parts[1].mean, gap)) std::swap(parts[0], parts[1]);
    const size_t before = book_.entries.size();
    add_leaves(parts[0], std::clamp<size_t>(budget * parts[0].points.size() / cluster.points.size(), 1, budget - 1));
    add_leaves(parts[1], budget - (book_.entries.size() - before));
  }

 private:
  void add_leaf(const Cluster& cluster) {
    for (const Point& point : cluster.points) entries_[point.cell] = book_.entries.size();
    Endpoint& endpoint = book_.entries.emplace_back();
    for (size_t c = 0; c < 3; ++c) {
      const size_t from = cluster.points.front().cell < kColorCells ? c : 0;
      endpoint.color[c] =
          static_cast<uint8_t>(std::min(cluster.mean[from] / scales_[from] * (31.f / 255) + 0.5f, 31.f));
    }
    const float contrast = cluster.mean[3] / scales_[3];
    while (endpoint.table < 7 && 2 * contrast > contrast_of(endpoint.table) + contrast_of(endpoint.table + 1))
      ++endpoint.table;
    last_ = cluster.mean;
  }

  float bit_price_;
  EndpointBook& book_;
  std::vector<uint32_t>& entries_;
  Position scales_;
  Position last_ = {};
};

/// The points of colour and of alpha. `places` by Cell gets each one's number, plus 1.
std::array<std::vector<Point>, 2> find_points(std::span<const SliceSource> sources, const Tree& tree,
                                              std::vector<uint32_t>& places) {
  struct Sums {
    Cell cell;
    uint64_t importance = 0;
    uint64_t blocks = 0;
  };
  std::vector<Sums> all;
  for (const SliceSource& source : sources) {
    for (size_t i = 0; i < source.homes.size(); ++i) {
      if (source.importances[i] == kExact) continue;
      uint32_t& place = places[source.homes[i]];
      if (place == 0) {
        all.push_back({source.homes[i]});
        place = all.size();
      }
      all[place - 1].importance += source.importances[i];
      ++all[place - 1].blocks;
    }
  }
  std::array<std::vector<Point>, 2> points;
  for (const Sums& sums : all) {
    points[sums.cell / kColorCells].push_back({tree.position_of(sums.cell),
                                               static_cast<float>(sums.importance) / kPlainImportance,
                                               static_cast<float>(sums.blocks), sums.cell});
  }
  return points;
}

}  // namespace

EndpointBook cluster_endpoints(std::span<SliceSource> sources, const Objective& objective) {
  EndpointBook book;
  std::vector<uint32_t> by_cell(kCells);
  Tree tree(objective, book, by_cell);
  std::array<std::vector<Point>, 2> points = find_points(sources, tree, by_cell);
  tree.add_leaves(cluster_of(points[0]), kMostColorEntries);
  book.first_for_alpha = book.entries.size();
  if (sources.back().is_alpha) {
    book.entries.push_back(kBlack);
    if (!points[1].empty()) Tree(objective, book, by_cell).add_leaves(cluster_of(points[1]), kMostAlphaEntries);
    book.entries.push_back(kWhite);
  }
  for (SliceSource& source : sources) {
    for (size_t i = 0; i < source.homes.size(); ++i) {
      uint32_t& home = source.homes[i];
      const size_t exact = home < (kColorCells + kCells) / 2 ? book.first_for_alpha : book.entries.size() - 1;
      home = source.importances[i] == kExact ? exact : by_cell[home];
    }
  }
  return book;
}

}  // namespace texbake::etc1s
