#pragma once

// Uncompressed formats. One table of bit layouts, in plain_codecs.cpp, drives both directions.

#include "texbake/codec.h"

namespace texbake::plain {

struct PixelFormat {
  BitLayout layout;
  Numeric numeric;
  int bytes;

  bool is_float() const { return numeric == Numeric::SignedFloat; }
  bool is_luminance() const { return layout[0].bits > 0 && layout[0] == layout[1]; }
};

/// Rounds each sample to the nearest code, or dithers it. Signed formats never get their most negative code.
void pack(const PixelFormat& format, const Image& image, bool dither, MutableBytes pixels);

Image unpack(const PixelFormat& format, Bytes pixels, Extent extent);

/// The one format whose channels are not independent fields.
Codec shared_exponent_codec();

}  // namespace texbake::plain
