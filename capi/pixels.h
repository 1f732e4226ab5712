#pragma once

#include "texbake.h"
#include "texbake/lazy_image.h"

namespace texbake::capi {

/// Pixels in the caller's memory, in layouts of which an Image knows only some.
class CallersPixels {
 public:
  /// Throws BadArgument unless the layout is valid and fits in `size` bytes, and Error beyond the limits on images.
  CallersPixels(const texbake_layout& layout, const void* data, size_t size);

  Extent extent() const { return stored_.extent(); }

  /// The memory itself, if an Image can describe it. Otherwise rows are converted as they are asked for.
  LazyImage read() const;
  /// Converts an image of the same size into the memory.
  void write(const Image& image) const;

 private:
  Image read_rows(int first, int end) const;
  void write_rows(const Image& rows, int first) const;

  /// Half floats appear here as 16-bit integers.
  Image stored_;
  bool has_halves_;
  bool has_blue_first_;
};

}  // namespace texbake::capi
