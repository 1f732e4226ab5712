#include "codecs/astc/weight_grid.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "codecs/astc/lazy.h"

namespace texbake::astc {
namespace {

using Row = std::array<double, kMaxSideTexels>;
using Matrix = std::array<Row, kMaxSideTexels>;

/// Where a texel lies among the weights, in sixteenths.
int position(int texel, int texels, int weights) {
  return ((1024 + texels / 2) / (texels - 1) * texel * (weights - 1) + 32) >> 6;
}

double dot(const Row& a, const Row& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

void add_multiple(Row& row, double factor, const Row& other) {
  for (size_t i = 0; i < row.size(); ++i) row[i] += factor * other[i];
}

Row normalized(const Row& row, double length) {
  Row result = {};
  add_multiple(result, 1 / length, row);
  return result;
}

std::vector<float> flattened(const Matrix& matrix, int rows, int columns) {
  std::vector<float> values;
  for (int r = 0; r < rows; ++r) values.insert(values.end(), matrix[r].begin(), matrix[r].begin() + columns);
  return values;
}

GridAxis make_grid_axis(int texels, int weights) {
  Matrix tents = {};
  for (int w = 0; w < weights; ++w) {
    for (int t = 0; t < texels; ++t)
      tents[w][t] = std::max(0, 16 - std::abs(position(t, texels, weights) - 16 * w)) / 16.0;
  }
  // A QR decomposition by Gram and Schmidt, and back substitution for the pseudo-inverse.
  Matrix basis = tents;
  for (int w = 0; w < weights; ++w) {
    for (int v = 0; v < w; ++v) add_multiple(basis[w], -dot(basis[v], basis[w]), basis[v]);
    basis[w] = normalized(basis[w], std::sqrt(dot(basis[w], basis[w])));
  }
  Matrix fit = basis;
  for (int w = weights - 1; w >= 0; --w) {
    for (int v = w + 1; v < weights; ++v) add_multiple(fit[w], -dot(basis[w], tents[v]), fit[v]);
    fit[w] = normalized(fit[w], dot(basis[w], tents[w]));
  }

  GridAxis axis = {.fit = flattened(fit, weights, texels), .basis = flattened(basis, weights, texels)};
  for (int a = 0; a < texels; ++a) {
    Row row = {};
    for (int w = 0; w < weights; ++w) add_multiple(row, basis[w][a], basis[w]);
    for (int b = a; b < texels; ++b) axis.projection.push_back(a == b ? row[b] : 2 * row[b]);
  }
  for (int w = 0; w < weights; ++w) axis.noise_gain += dot(tents[w], tents[w]) / texels;
  return axis;
}

}  // namespace

const GridAxis& grid_axis(int texels, int weights) {
  static std::array<std::array<Lazy<GridAxis>, kMaxSideTexels + 1>, kMaxSideTexels + 1> axes;
  return axes[texels][weights].get([&] { return make_grid_axis(texels, weights); });
}

WeightGrid make_weight_grid(Extent footprint, Extent size) {
  WeightGrid grid = {.size = size,
                     .taps = size.width == footprint.width || size.height == footprint.height ? 2 : 4,
                     .infill = std::vector<std::array<Tap, 4>>(footprint.area())};
  grid.exact_infill.resize(footprint.area());
  // Where each weight's next texel goes in `reach`. At first, how many it has.
  std::array<int, kMaxWeights> places = {};
  std::array<int, kMaxWeights> squares = {};
  for (int texel = 0; texel < static_cast<int>(footprint.area()); ++texel) {
    const int x = position(texel % footprint.width, footprint.width, size.width);
    const int y = position(texel / footprint.width, footprint.height, size.height);
    const int both = (x % 16 * (y % 16) + 8) >> 4;
    const std::array<int, 4> sixteenths = {16 - x % 16 - y % 16 + both, x % 16 - both, y % 16 - both, both};
    for (int corner = 0, tap = 0; corner < 4; ++corner) {
      if (sixteenths[corner] == 0) continue;
      const int weight = (y / 16 + corner / 2) * size.width + x / 16 + corner % 2;
      grid.infill[texel][tap++] = {weight, sixteenths[corner] / 16.0f};
      grid.exact_infill[texel][corner] = {static_cast<uint8_t>(weight), static_cast<uint8_t>(sixteenths[corner])};
      squares[weight] += sixteenths[corner] * sixteenths[corner];
      ++places[weight];
    }
  }
  int end = 0;
  for (const int parity : {0, 3, 1, 2}) {
    for (int y = parity / 2; y < size.height; y += 2) {
      for (int x = parity % 2; x < size.width; x += 2) {
        const int weight = y * size.width + x;
        end += std::exchange(places[weight], end);
        grid.visits.push_back({weight, end, 256.0f / std::max(squares[weight], 1)});
      }
    }
  }
  grid.reach.resize(end);
  for (int texel = 0; texel < static_cast<int>(footprint.area()); ++texel) {
    for (const Tap& tap : grid.infill[texel]) {
      if (tap.share > 0) grid.reach[places[tap.index]++] = {texel, tap.share};
    }
  }
  return grid;
}

}  // namespace texbake::astc
