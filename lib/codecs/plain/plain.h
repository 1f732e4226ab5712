#pragma once

// Uncompressed formats. One table of bit layouts, in plain_codecs.cpp, drives both directions.

#include "texbake/codec.h"

namespace texbake::plain {

struct PixelFormat {
  BitLayout layout;
  Numeric numeric;
  int bytes;

  bool is_float() const { return numeric == Numeric::SignedFloat || numeric == Numeric::UnsignedFloat; }
  bool is_luminance() const { return layout[0].bits > 0 && layout[0] == layout[1]; }
  /// One colour channel decodes as grey, and two get a blue of 0.
  int decoded_channels() const {
    return (layout[1].bits == 0 || is_luminance() ? 1 : 3) + (layout[3].bits > 0 ? 1 : 0);
  }
};

// These two take pixels of 1, 2, 4 or 8 bytes, in fields of at most 16 bits.

/// Rounds each sample to the nearest code, or dithers it. Signed formats never get their most negative code.
void pack(const PixelFormat& format, const Image& image, bool dither, MutableBytes pixels);

Image unpack(const PixelFormat& format, Bytes pixels, Extent extent);

/// The one format whose channels are not independent fields.
Codec shared_exponent_codec();

}  // namespace texbake::plain
