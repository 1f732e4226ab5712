#pragma once

#include <functional>
#include <vector>

#include "texbake/buffer.h"

namespace texbake {

/// Undoes the filters of a run of PNG rows, which may come in any number of pieces.
class PngUnfilter {
 public:
  /// How far the kernel may read before and after its rows.
  static constexpr size_t kMargin = 256;
  using RowSink = std::function<void(int y, const uint8_t* row)>;

  /// `row_bytes` leaves out the filter's number. Pixels of less than a byte count as one.
  PngUnfilter(size_t row_bytes, int pixel_bytes);

  /// Pieces of a multiple of this many rows waste no lanes.
  int rows_per_group() const;
  /// The size of a buffer for so many filtered rows, which begin kMargin bytes into it.
  size_t buffer_size(int rows) const;

  /// Gives each row to the sink, counting from 0. Returns false if one has an unknown filter.
  bool run(const uint8_t* buffer, int rows, const RowSink& sink);

 private:
  size_t row_bytes_;
  int pixel_bytes_;
  /// The last row of the group before, and then the group's own. Each has margins.
  std::vector<uint8_t> results_;
};

}  // namespace texbake
