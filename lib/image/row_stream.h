#pragma once

// Resampling pulls rows through a chain of small caches, so that several levels are made in one pass over the source
// without a full-size image of floats.

#include <functional>
#include <memory>
#include <vector>

#include "image/filter.h"
#include "image/rows.h"

namespace texbake {

/// Fills one working row, in the layout of rows.h.
using RowMaker = std::function<void(int y, float* row)>;

/// Makes rows on demand and keeps those used last.
class RowCache {
 public:
  RowCache(size_t row_floats, int capacity, RowMaker make);

  /// Valid until `capacity` other rows have been asked for.
  const float* row(int y);

 private:
  struct Slot {
    int y = -1;
    size_t last_use = 0;
  };

  size_t pitch_;
  RowMaker make_;
  std::vector<Slot> slots_;
  FloatArray rows_;
  size_t uses_ = 0;
};

/// The filters for one change of size. Threads share it.
struct Scaling {
  Scaling(Extent from, Extent to, Filter filter, int border, const std::array<Wrap, 3>& edges);

  Extent extent() const { return {across.size, down.size}; }
  /// Whether each result is the mean of a 2x2 square.
  bool averages_squares() const { return across.averages_pairs() && down.averages_pairs(); }

  /// Rows are filtered down first, at their full width. Where they shrink a lot and multiply, that would cost far more
  /// than either image has pixels, so this step narrows them beforehand.
  std::unique_ptr<const Scaling> narrowing;
  AxisFilter across;
  AxisFilter down;
  std::array<Wrap, 3> wrap;
};

/// Makes the rows of a scaled image from those of its source. Each thread has its own.
class RowScaler {
 public:
  RowScaler(const Scaling& scaling, int planes, RowMaker source);

  void make_row(int y, float* row);

 private:
  void filter_across(float* line, float* output);

  const Scaling& scaling_;
  int planes_;
  RowCache source_;
  /// How far the horizontal taps reach past either end of a line.
  size_t margin_;
  FloatArray lines_;
  FloatArray halves_;
  std::vector<const float*> terms_;
  std::vector<float> weights_;
};

}  // namespace texbake
