#pragma once

// How a grid of weights is stretched over a block's texels, and the matrices that go the other way.

#include <vector>

#include "codecs/astc/block.h"
#include "texbake/image.h"

namespace texbake::astc {

/// One dimension of a grid. Infill is separable but for its rounding, so two of these nearly describe it.
struct GridAxis {
  /// A row for each weight: the least-squares fit to a line of texels.
  std::vector<float> fit;
  /// A row for each weight: an orthonormal basis of the lines that the weights can give.
  std::vector<float> basis;
  /// The upper triangle of the projection on that basis, row by row, with the terms off the diagonal doubled.
  std::vector<float> projection;
  /// The share of the weights' rounding noise that reaches a texel.
  float noise_gain = 0;
};

/// Built when first asked for, from any thread.
const GridAxis& grid_axis(int texels, int weights);

struct Tap {
  int index = 0;
  float share = 0;
};

struct WeightGrid {
  /// A weight, and where its texels end in `reach`.
  struct Visit {
    int weight;
    int end;
    /// One over the sum of its texels' squared shares.
    float compliance;
  };

  Extent size;
  /// The most that any texel uses: 2 if the grid is full in one direction, or else 4.
  int taps = 0;
  /// The weights that each texel blends, with the unused taps last.
  std::vector<std::array<Tap, 4>> infill;
  /// The same as whole numbers: an index, and sixteenths.
  std::vector<std::array<std::array<uint8_t, 2>, 4>> exact_infill;
  /// Every weight, in an order in which neighbours share no texel, so that a processor can overlap their updates.
  std::vector<Visit> visits;
  std::vector<Tap> reach;
};

WeightGrid make_weight_grid(Extent footprint, Extent size);

}  // namespace texbake::astc
