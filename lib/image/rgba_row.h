#pragma once

#include <memory>

#include "image/row_reader.h"
#include "image/rows.h"

namespace texbake {

/// One row of any image as R, G, B and A planes of floats, whose padding is 0.
class RgbaRow {
 public:
  explicit RgbaRow(const LazyImage& image);

  void load(int y);
  float* plane(int channel);

 private:
  /// Copies share it, since they mostly read neighbouring rows.
  std::shared_ptr<RowReader> reader_;
  int channels_;
  size_t stride_;
  FloatArray values_;
};

}  // namespace texbake
