// Weighted sums of floats, down a column of rows and along one row. The order of the additions is fixed by the filter
// and not by the width of a vector, so every CPU rounds alike.

#include "image/convolve.h"

#include "simd/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "image/convolve.cpp"
#include <hwy/foreach_target.h>

#include "image/planes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE {
namespace {

/// Several vectors at a time hide the latency of the additions.
template <size_t kVectors>
HWY_INLINE void sum_vectors(std::span<const float* const> rows, const float* weights, size_t x, float* sum) {
  std::array<Floats, kVectors> sums;
  for (size_t v = 0; v < kVectors; ++v) sums[v] = load(rows[0] + x + v * kPixelLanes) * floats(weights[0]);
  for (size_t tap = 1; tap < rows.size(); ++tap) {
    for (size_t v = 0; v < kVectors; ++v) sums[v] += load(rows[tap] + x + v * kPixelLanes) * floats(weights[tap]);
  }
  for (size_t v = 0; v < kVectors; ++v) store(sums[v], sum + x + v * kPixelLanes);
}

/// Fills the 128-bit parts of a vector from source + starts[0], source + starts[4] and so on.
template <class D>
HWY_INLINE hn::Vec<D> load_runs(D d, const float* source, const int32_t* starts) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::LoadU(d, source + starts[0]);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_runs(half, source, starts + hn::MaxLanes(half)), load_runs(half, source, starts));
  }
}

/// Lane i of each 128-bit part becomes the total of that part in v[i].
HWY_INLINE Floats part_totals(const std::array<Floats, 4>& v) {
  const hn::Repartition<uint64_t, DF> pairs;
  const auto low = hn::BitCast(pairs, hn::InterleaveLower(DF(), v[0], v[1]) + hn::InterleaveUpper(DF(), v[0], v[1]));
  const auto high = hn::BitCast(pairs, hn::InterleaveLower(DF(), v[2], v[3]) + hn::InterleaveUpper(DF(), v[2], v[3]));
  return hn::BitCast(DF(), hn::InterleaveLower(pairs, low, high)) +
         hn::BitCast(DF(), hn::InterleaveUpper(pairs, low, high));
}

}  // namespace

void weighted_sum(std::span<const float* const> rows, const float* weights, size_t count, float* sum) {
  constexpr size_t kAtOnce = 8;
  size_t x = 0;
  for (; x + kAtOnce * kPixelLanes <= count; x += kAtOnce * kPixelLanes) sum_vectors<kAtOnce>(rows, weights, x, sum);
  for (; x < count; x += kPixelLanes) sum_vectors<1>(rows, weights, x, sum);
}

void average_squares(const float* upper, const float* lower, size_t count, float* means) {
  for (size_t x = 0; x < count; x += kPixelLanes) {
    const Floats first = load(upper + 2 * x) + load(lower + 2 * x);
    const Floats second = load(upper + 2 * x + kPixelLanes) + load(lower + 2 * x + kPixelLanes);
    store((hn::ConcatEven(DF(), second, first) + hn::ConcatOdd(DF(), second, first)) * floats(0.25f), means + x);
  }
}

void split_even_odd(const float* values, size_t count, float* even, float* odd) {
  for (size_t x = 0; x < count; x += kPixelLanes) {
    const Floats first = load(values + 2 * x);
    const Floats second = load(values + 2 * x + kPixelLanes);
    store(hn::ConcatEven(DF(), second, first), even + x);
    store(hn::ConcatOdd(DF(), second, first), odd + x);
  }
}

void filter_line(const AxisFilter& filter, const float* source, float* output) {
  constexpr size_t kRun = AxisFilter::kTapsPerRun;
  for (size_t x = 0; x < filter.first.size(); x += kPixelLanes) {
    // Each 128-bit part of a sum belongs to one output. Loading runs of its taps is several times faster than gathers.
    std::array<Floats, kRun> sums;
    sums.fill(floats(0));
    const float* weights = &filter.weights[filter.weight_index(x, 0)];
    for (int tap = 0; tap < filter.taps; tap += kRun, weights += kRun * AxisFilter::kOutputsPerGroup) {
      HWY_UNROLL(4)
      for (size_t i = 0; i < kRun; ++i) {
        sums[i] +=
            load_runs(DF(), source + tap, &filter.first[x + i]) * load(weights + i * AxisFilter::kOutputsPerGroup);
      }
    }
    store(part_totals(sums), output + x);
  }
}

}  // namespace texbake::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void weighted_sum(std::span<const float* const> rows, const float* weights, size_t count, float* sum) {
  TEXBAKE_DISPATCH(weighted_sum)(rows, weights, count, sum);
}

void average_squares(const float* upper, const float* lower, size_t count, float* means) {
  TEXBAKE_DISPATCH(average_squares)(upper, lower, count, means);
}

void split_even_odd(const float* values, size_t count, float* even, float* odd) {
  TEXBAKE_DISPATCH(split_even_odd)(values, count, even, odd);
}

void filter_line(const AxisFilter& filter, const float* source, float* output) {
  TEXBAKE_DISPATCH(filter_line)(filter, source, output);
}

}  // namespace texbake
#endif
