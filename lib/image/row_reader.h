#pragma once

#include <algorithm>

#include "texbake/lazy_image.h"

namespace texbake {

/// Reads a lazy image row by row, fetching a few at a time. Each thread has its own.
class RowReader {
 public:
  struct Place {
    const Image& rows;
    int y;
  };

  explicit RowReader(LazyImage image) : image_(std::move(image)) {
    if (image_.ready() != nullptr) window_ = *image_.ready();
  }

  /// Valid until the next call. The rows hold the whole group of four that `y` lies in.
  Place find(int y) {
    if (y < first_ || y >= first_ + window_.height()) {
      constexpr int kWindowPixels = 1 << 15;
      first_ = y / 4 * 4;
      const int count = std::clamp(kWindowPixels / image_.width(), 8, 64) / 4 * 4;
      window_ = image_.rows(first_, std::min(image_.height(), first_ + count));
    }
    return {window_, y - first_};
  }

 private:
  LazyImage image_;
  Image window_;
  int first_ = 0;
};

}  // namespace texbake
