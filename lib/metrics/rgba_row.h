#pragma once

#include <functional>

#include "image/row_stream.h"

namespace texbake {

/// One row of any image as R, G, B and A planes of floats, whose padding is 0.
class RgbaRow {
 public:
  explicit RgbaRow(const Image& image);

  void load(int y) { unpack_row(image_, y, {}, image_.channels(), values_.data()); }
  const float* plane(int channel);

 private:
  const Image& image_;
  size_t stride_;
  FloatArray values_;
};

/// Throws Error unless the images can be compared.
void check_same_size(const Image& reference, const Image& other);

/// Visits the chosen channels of each row of two images. Rows are spread over threads.
void for_each_plane_pair(const Image& a, const Image& b, ChannelMask channels,
                         const std::function<void(int y, int channel, const float* a, const float* b)>& visit);

}  // namespace texbake
