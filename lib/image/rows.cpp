// Chains the steps of samples-inl.h and meaning-inl.h: from stored samples to planes that can be averaged, and back.

#include "image/rows.h"

#include <algorithm>

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/rows.cpp"
#include <hwy/foreach_target.h>

#include "image/meaning-inl.h"
#include "image/samples-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {

/// Rows go through in pieces that stay in the first-level cache between steps. Short loops over such pieces overlap
/// their iterations better than one loop with all the steps does.
constexpr int kPiecePixels = 512;
using PieceFloats = std::array<float, 4 * kPiecePixels>;

void unpack_pieces(const Image& image, int y, const Meaning& meaning, int planes, float* row) {
  for (int x = 0; x < image.width(); x += kPiecePixels) {
    const int count = std::min(kPiecePixels, image.width() - x);
    const Planes piece = {row + x, padded_width(image.width()), planes, padded_width(count)};
    load_samples(image, x, y, count, piece);
    to_working_space(piece, meaning);
  }
}

void pack_pieces(const float* row, const Meaning& meaning, Image& image, int y) {
  alignas(64) PieceFloats copy;
  for (int x = 0; x < image.width(); x += kPiecePixels) {
    const int count = std::min(kPiecePixels, image.width() - x);
    const Planes piece = {copy.data(), kPiecePixels, image.channels(), padded_width(count)};
    for (int c = 0; c < piece.count; ++c) {
      std::copy_n(row + c * padded_width(image.width()) + x, piece.width, piece.plane(c));
    }
    from_working_space(piece, meaning);
    store_samples(piece, count, image, x, y);
  }
}

void convert_pieces(const Image& source, int y, const Meaning& from, const Meaning& to, Image& result) {
  alignas(64) PieceFloats values;
  for (int x = 0; x < source.width(); x += kPiecePixels) {
    const int count = std::min(kPiecePixels, source.width() - x);
    const Planes piece = {values.data(), kPiecePixels, source.channels(), padded_width(count)};
    load_samples(source, x, y, count, piece);
    to_working_space(piece, from);
    from_working_space(piece, to);
    store_samples(piece, count, result, x, y);
  }
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void unpack_row(const Image& image, int y, const Meaning& meaning, int planes, float* row) {
  TEXBAKE_DISPATCH(unpack_pieces)(image, y, meaning, planes, row);
}

void pack_row(const float* row, const Meaning& meaning, Image& image, int y) {
  TEXBAKE_DISPATCH(pack_pieces)(row, meaning, image, y);
}

void convert_row(const Image& source, int y, const Meaning& from, const Meaning& to, Image& result) {
  TEXBAKE_DISPATCH(convert_pieces)(source, y, from, to, result);
}

}  // namespace texbake
#endif
