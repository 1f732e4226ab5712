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

void filter_by_gathering(const AxisFilter& filter, const float* source, float* output) {
  const size_t count = filter.first.size();
  for (size_t x = 0; x < count; x += kPixelLanes) {
    const Ints first = hn::LoadU(D32(), &filter.first[x]);
    Floats sum = floats(0);
    for (int tap = 0; tap < filter.taps; ++tap) {
      sum += hn::GatherIndex(DF(), source + tap, first) * load(&filter.weights[tap * count + x]);
    }
    store(sum, output + x);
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

void filter_by_gathering(const AxisFilter& filter, const float* source, float* output) {
  TEXBAKE_DISPATCH(filter_by_gathering)(filter, source, output);
}

}  // namespace texbake
#endif
