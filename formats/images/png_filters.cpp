// A PNG byte is predicted from its neighbours to the left, above and above left, so a row by itself gives a vector no
// more than one pixel to work on. But several rows can advance together if each stays a pixel behind the one above.
//
// Each 128-bit part of a vector holds one pixel from each of a few rows, in slots of 1, 2, 4 or 8 bytes. A row finds
// the pixel above it in the next slot, from the step before. A part's first row finds it in memory instead, which is
// why each part runs well behind the one before.

#include "images/png_filters.h"

#include <algorithm>
#include <bit>

#include "byte_io.h"
#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "images/png_filters.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using D8 = hn::CappedTag<uint8_t, 64>;
using U8 = hn::Vec<D8>;
constexpr int kVectorBytes = hn::MaxLanes(D8());
constexpr int kParts = kVectorBytes / 16;

enum PngFilter : uint8_t { kNone, kSub, kUp, kAverage, kPaeth };

template <class D>
HWY_INLINE hn::Vec<D> load_from_rows(D d, const uint8_t* bytes, ptrdiff_t stride) {
  if constexpr (hn::MaxLanes(D()) == 16) {
    return hn::LoadU(d, bytes);
  } else {
    const hn::Half<D> half;
    const ptrdiff_t parts = hn::MaxLanes(half) / 16;
    return hn::Combine(d, load_from_rows(half, bytes + parts * stride, stride), load_from_rows(half, bytes, stride));
  }
}

template <class D>
HWY_INLINE void store_to_rows(D d, hn::Vec<D> vector, uint8_t* bytes, ptrdiff_t stride) {
  if constexpr (hn::MaxLanes(D()) == 16) {
    hn::StoreU(vector, d, bytes);
  } else {
    const hn::Half<D> half;
    const ptrdiff_t parts = hn::MaxLanes(half) / 16;
    store_to_rows(half, hn::LowerHalf(half, vector), bytes, stride);
    store_to_rows(half, hn::UpperHalf(half, vector), bytes + parts * stride, stride);
  }
}

template <class ValueAt>
HWY_INLINE U8 vector_of(ValueAt value_at) {
  alignas(64) std::array<uint8_t, kVectorBytes> bytes;
  for (int i = 0; i < kVectorBytes; ++i) bytes[i] = static_cast<uint8_t>(value_at(i));
  return hn::Load(D8(), bytes.data());
}

/// Whether 2 * part <= whole, without overflow.
HWY_INLINE hn::Mask<D8> is_within_half(U8 part, U8 whole) {
  return hn::SaturatedSub(part, hn::SaturatedSub(whole, part)) == hn::Zero(D8());
}

/// The neighbour nearest to left + above - corner. That is the higher of the first two if the corner lies in the lowest
/// third of the way between them or below, and the lower likewise. In this form nothing needs more than eight bits.
HWY_INLINE U8 predict_paeth(U8 left, U8 above, U8 corner) {
  const U8 low = hn::Min(left, above);
  const U8 high = hn::Max(left, above);
  const U8 from_low = hn::SaturatedSub(corner, low);
  const U8 to_high = hn::SaturatedSub(high, corner);
  return hn::IfThenElse(is_within_half(from_low, to_high), high,
                        hn::IfThenElse(is_within_half(to_high, from_low), low, corner));
}

HWY_INLINE U8 predict_average(U8 left, U8 above) {
  return hn::AverageRound(left, above) - ((left ^ above) & hn::Set(D8(), 1));
}

template <int kPixelBytes>
class Wavefront {
 public:
  static constexpr int kSlotBytes = std::bit_ceil(unsigned{kPixelBytes});
  static constexpr int kRowsPerPart = 16 / kSlotBytes;
  static constexpr int kRows = kRowsPerPart * kParts;
  /// In pixels. Two runs would do, but a load that straddles two stores must wait until they have reached the cache.
  static constexpr int kPartLag = 4 * kRowsPerPart;

  /// Rows from `count` on are run too, and thrown away.
  HWY_INLINE Wavefront(const uint8_t* rows, ptrdiff_t pitch, int count) {
    const U8 filters = vector_of([&](int i) { return i / kSlotBytes < count ? rows[i / kSlotBytes * pitch] : 0; });
    const auto is = [&](PngFilter filter) HWY_ATTR { return hn::VecFromMask(D8(), filters == hn::Set(D8(), filter)); };
    is_average_ = is(kAverage);
    sees_corner_ = is(kPaeth);
    sees_left_ = is(kSub) | is_average_ | sees_corner_;
    sees_above_ = is(kUp) | is_average_ | sees_corner_;
  }

  /// `results` is the row before the first, and the others follow it.
  HWY_INLINE void run(const uint8_t* filtered, ptrdiff_t pitch, uint8_t* results, ptrdiff_t result_pitch, int width) {
    const U8 spread = vector_of([](int i) { return i % 16 / kSlotBytes * kPixelBytes + i % kSlotBytes; });
    const U8 spread_reversed =
        vector_of([](int i) { return (15 - i % 16) / kSlotBytes * kPixelBytes + i % kSlotBytes; });
    const U8 gather = vector_of([](int i) { return (i % 16 / kPixelBytes * kSlotBytes + i % 16 % kPixelBytes) % 16; });
    const ptrdiff_t stride = kRowsPerPart * pitch - kPartLag * kPixelBytes;
    const ptrdiff_t result_stride = kRowsPerPart * result_pitch - kPartLag * kPixelBytes;
    for (ptrdiff_t x = 0; x < width + kRowsPerPart - 1 + (kParts - 1) * kPartLag; x += kRowsPerPart) {
      Run pixels;
      HWY_UNROLL(16)
      for (int row = 0; row < kRowsPerPart; ++row)
        pixels[row] = reordered(load_from_rows(D8(), filtered + row * pitch + (x - row) * kPixelBytes, stride), spread);
      transpose(pixels);
      U8 upper = hn::TableLookupBytes(load_from_rows(D8(), results + x * kPixelBytes, result_stride), spread_reversed);
      HWY_UNROLL(16)
      for (int step = 0; step < kRowsPerPart; ++step) {
        pixels[step] = advance(pixels[step], upper);
        upper = hn::ShiftLeftBytes<kSlotBytes>(D8(), upper);
      }
      transpose(pixels);
      HWY_UNROLL(16)
      for (int row = 0; row < kRowsPerPart; ++row) {
        store_to_rows(D8(), reordered(pixels[row], gather),
                      results + (row + 1) * result_pitch + (x - row) * kPixelBytes, result_stride);
      }
    }
  }

 private:
  /// As many pixels of each row as a part has rows.
  using Run = std::array<U8, kRowsPerPart>;

  /// Between packed pixels and slots, which differ only for RGB.
  static HWY_INLINE U8 reordered(U8 bytes, U8 order) {
    return kPixelBytes == kSlotBytes ? bytes : hn::TableLookupBytes(bytes, order);
  }

  static HWY_INLINE void transpose(Run& run) {
    const hn::Repartition<hwy::UnsignedFromSize<kSlotBytes>, D8> slots;
    HWY_UNROLL(4)
    for (int size = 1; size < kRowsPerPart; size *= 2) {
      const Run before = run;
      HWY_UNROLL(8)
      for (int i = 0; i < kRowsPerPart / 2; ++i) {
        const auto first = hn::BitCast(slots, before[i]);
        const auto second = hn::BitCast(slots, before[i + kRowsPerPart / 2]);
        run[2 * i] = hn::BitCast(D8(), hn::InterleaveLower(slots, first, second));
        run[2 * i + 1] = hn::BitCast(D8(), hn::InterleaveUpper(slots, first, second));
      }
    }
  }

  /// Makes the next pixel of every row. The last slot of `upper` has the pixel above each part's first row. With the
  /// neighbours that they do not see set to 0, Paeth's rule gives the first three filters too.
  HWY_INLINE U8 advance(U8 filtered, U8 upper) {
    const U8 left = last_ & sees_left_;
    const U8 above = hn::CombineShiftRightBytes<16 - kSlotBytes>(D8(), last_, upper) & sees_above_;
    const U8 prediction =
        hn::IfThenElse(hn::MaskFromVec(is_average_), predict_average(left, above), predict_paeth(left, above, corner_));
    // Before a row begins it yields zeros, which are what the filters see beyond the left edge.
    last_ = hn::IfThenElseZero(steps_to_start_ == hn::Zero(D8()), filtered) + prediction;
    steps_to_start_ = hn::SaturatedSub(steps_to_start_, hn::Set(D8(), 1));
    corner_ = above & sees_corner_;
    return last_;
  }

  U8 sees_left_;
  U8 sees_above_;
  U8 sees_corner_;
  U8 is_average_;
  U8 steps_to_start_ = vector_of([](int i) { return i % 16 / kSlotBytes + i / 16 * kPartLag; });
  U8 last_ = hn::Zero(D8());
  U8 corner_ = hn::Zero(D8());
};

template <int kPixelBytes>
HWY_NOINLINE void unfilter_rows(const uint8_t* rows, int count, size_t row_bytes, uint8_t* results,
                                const PngUnfilter::RowSink& sink) {
  constexpr int kRows = Wavefront<kPixelBytes>::kRows;
  const auto pitch = static_cast<ptrdiff_t>(row_bytes + 1);
  const auto result_pitch = static_cast<ptrdiff_t>(row_bytes + 2 * PngUnfilter::kMargin);
  for (int first = 0; first < count; first += kRows, rows += kRows * pitch) {
    const int in_group = std::min(kRows, count - first);
    Wavefront<kPixelBytes>(rows, pitch, in_group).run(rows + 1, pitch, results, result_pitch, row_bytes / kPixelBytes);
    for (int y = 0; y < in_group; ++y) sink(first + y, results + (y + 1) * result_pitch);
    std::copy_n(results + in_group * result_pitch, row_bytes, results);
  }
}

}  // namespace

bool unfilter_png_rows(const uint8_t* rows, int count, size_t row_bytes, int pixel_bytes, uint8_t* results,
                       const PngUnfilter::RowSink& sink) {
  for (int y = 0; y < count; ++y) {
    if (rows[y * (row_bytes + 1)] > kPaeth) return false;
  }
  switch (pixel_bytes) {
    case 1: unfilter_rows<1>(rows, count, row_bytes, results, sink); break;
    case 2: unfilter_rows<2>(rows, count, row_bytes, results, sink); break;
    case 3: unfilter_rows<3>(rows, count, row_bytes, results, sink); break;
    case 4: unfilter_rows<4>(rows, count, row_bytes, results, sink); break;
    case 6: unfilter_rows<6>(rows, count, row_bytes, results, sink); break;
    default: unfilter_rows<8>(rows, count, row_bytes, results, sink);
  }
  return true;
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

PngUnfilter::PngUnfilter(size_t row_bytes, int pixel_bytes)
    : row_bytes_(row_bytes), pixel_bytes_(pixel_bytes), results_((rows_per_group() + 1) * (row_bytes + 2 * kMargin)) {}

int PngUnfilter::rows_per_group() const {
  constexpr unsigned kWidestVectorBytes = 64;
  return static_cast<int>(kWidestVectorBytes / std::bit_ceil(static_cast<unsigned>(pixel_bytes_)));
}

size_t PngUnfilter::buffer_size(int rows) const {
  return round_up(rows, rows_per_group()) * (row_bytes_ + 1) + 2 * kMargin;
}

bool PngUnfilter::run(const uint8_t* buffer, int rows, const RowSink& sink) {
  return TEXBAKE_DISPATCH(unfilter_png_rows)(buffer + kMargin, rows, row_bytes_, pixel_bytes_, &results_[kMargin],
                                             sink);
}

}  // namespace texbake
#endif
