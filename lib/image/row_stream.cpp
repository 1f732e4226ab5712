#include "image/row_stream.h"

#include <algorithm>

#include "image/convolve.h"

namespace texbake {
namespace {

/// A steep reduction has thousands of taps. They are summed this many at a time, which bounds the cache.
constexpr int kMaxTapsAtOnce = 32;

/// Rows a power of two apart would compete for the same few lines of the processor's cache.
constexpr size_t kRowGap = 5 * padded_width(1);

bool should_narrow_first(Extent from, Extent to) {
  constexpr size_t kTolerableWaste = 4;
  return Extent{from.width, to.height}.area() > kTolerableWaste * std::max(from.area(), to.area());
}

}  // namespace

Scaling::Scaling(Extent from, Extent to, Filter filter, int border, const std::array<Wrap, 3>& edges)
    : narrowing(border == 0 && should_narrow_first(from, to)
                    ? std::make_unique<Scaling>(from, Extent{to.width, from.height}, filter, 0, edges)
                    : nullptr),
      across(narrowing ? to.width : from.width, to.width, filter, border),
      down(from.height, to.height, filter, border),
      wrap(edges) {}

RowCache::RowCache(size_t row_floats, int capacity, RowMaker make)
    : pitch_(row_floats + kRowGap), make_(std::move(make)), slots_(capacity), rows_(pitch_ * capacity) {}

const float* RowCache::row(int y) {
  auto slot = std::find_if(slots_.begin(), slots_.end(), [y](const Slot& s) { return s.y == y; });
  const bool cached = slot != slots_.end();
  if (!cached) {
    slot = std::min_element(slots_.begin(), slots_.end(),
                            [](const Slot& a, const Slot& b) { return a.last_use < b.last_use; });
  }
  *slot = {y, ++uses_};
  float* values = rows_.data() + (slot - slots_.begin()) * pitch_;
  if (!cached) make_(y, values);
  return values;
}

RowScaler::RowScaler(const Scaling& scaling, int planes, RowMaker source)
    : scaling_(scaling),
      planes_(planes),
      source_(planes * padded_width(scaling.across.source_size), std::min(scaling.down.taps, kMaxTapsAtOnce),
              std::move(source)),
      margin_(padded_width(scaling.across.taps) + 64),
      lines_(planes * (padded_width(scaling.across.source_size) + 2 * margin_)),
      halves_(2 * (padded_width(scaling.across.size) + margin_)) {}

void RowScaler::make_row(int y, float* row) {
  const AxisFilter& down = scaling_.down;
  const size_t source_width = padded_width(scaling_.across.source_size);
  const size_t width = padded_width(scaling_.across.size);
  if (scaling_.averages_squares() && source_width == 2 * width) {
    const float* upper = source_.row(2 * y);
    return average_squares(upper, source_.row(2 * y + 1), planes_ * width, row);
  }
  const auto line = [&](int plane) { return lines_.data() + margin_ + plane * (source_width + 2 * margin_); };
  for (int first = 0; first < down.taps; first += kMaxTapsAtOnce) {
    // After the first batch of taps, the sum so far is one more term.
    const size_t carried = first == 0 ? 0 : 1;
    terms_.assign(carried, nullptr);
    weights_.assign(carried, 1.0f);
    for (int tap = first; tap < std::min(down.taps, first + kMaxTapsAtOnce); ++tap) {
      terms_.push_back(source_.row(wrap_position(down.first[y] + tap, down.source_size, scaling_.wrap[1])));
      weights_.push_back(down.weight(y, tap));
    }
    for (int plane = 0; plane < planes_; ++plane) {
      if (carried == 1) terms_[0] = line(plane);
      weighted_sum(terms_, weights_.data(), source_width, line(plane));
      for (const float*& term : terms_) term += source_width;
    }
  }
  for (int plane = 0; plane < planes_; ++plane) {
    filter_across(line(plane), row + plane * width);
  }
}

void RowScaler::filter_across(float* line, float* output) {
  const AxisFilter& across = scaling_.across;
  const int width = across.source_size;
  const size_t count = padded_width(across.size);
  if (across.size == width) {
    std::copy_n(line, count, output);
    return;
  }
  for (int x = across.first.front(); x < 0; ++x) line[x] = line[wrap_position(x, width, scaling_.wrap[0])];
  for (int x = width; x < across.first.back() + across.taps; ++x) {
    line[x] = line[wrap_position(x, width, scaling_.wrap[0])];
  }
  if (!across.halves()) return filter_line(across, line, output);

  // With even and odd pixels apart, halving is a weighted sum of shifted rows and needs no gathers.
  const size_t half_count = count + padded_width(across.taps / 2 - 1);
  float* even = halves_.data();
  float* odd = even + half_count;
  split_even_odd(line + across.first.front(), half_count, even, odd);
  terms_.clear();
  for (int tap = 0; tap < across.taps; ++tap) terms_.push_back((tap % 2 == 0 ? even : odd) + tap / 2);
  weighted_sum(terms_, across.weights.data(), count, output);
}

}  // namespace texbake
