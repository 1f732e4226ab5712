#pragma once

#include "image/rows.h"

namespace texbake {

/// One row of any image as R, G, B and A planes of floats, whose padding is 0.
class RgbaRow {
 public:
  explicit RgbaRow(const Image& image);

  void load(int y) { unpack_row(image_, y, {}, image_.channels(), values_.data()); }
  float* plane(int channel);

 private:
  const Image& image_;
  size_t stride_;
  FloatArray values_;
};

}  // namespace texbake
