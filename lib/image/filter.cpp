#include "image/filter.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace texbake {
namespace {

// The series below stand in for libm, whose last bits differ between systems and would change our output.

/// sin(pi x) / (pi x) for x >= 0.
double sinc(double x) {
  if (x == 0) return 1;
  const double whole = std::floor(x + 0.5);
  const double angle = (x - whole) * std::numbers::pi;
  double sine = 1;
  for (int n = 16; n > 0; n -= 2) sine = 1 - sine * angle * angle / (n * (n + 1));
  return (static_cast<int>(whole) % 2 == 0 ? 1 : -1) * sine * angle / (x * std::numbers::pi);
}

/// The modified Bessel function I0, given the square of its argument.
double bessel_i0(double squared) {
  double sum = 1;
  for (int n = 14; n > 0; --n) sum = 1 + sum * squared / (4 * n * n);
  return sum;
}

/// In pixels of the coarser image.
double radius_of(Filter filter) {
  if (filter == Filter::Box) return 0.5;
  if (filter == Filter::Triangle) return 1;
  return filter == Filter::Mitchell || filter == Filter::CatmullRom ? 2 : 3;
}

double kernel_at(Filter filter, double x) {
  // The Kaiser window's beta: a larger one rings less and blurs more.
  constexpr double kKaiserShape = 4;
  if (x >= radius_of(filter)) return 0;
  switch (filter) {
    // Mitchell and Netravali's cubic with B = C = 1/3, times 18. Weights are normalised later, so no scale matters.
    case Filter::Mitchell: return x < 1 ? (21 * x - 36) * x * x + 16 : ((-7 * x + 36) * x - 60) * x + 32;
    case Filter::CatmullRom: return x < 1 ? (3 * x - 5) * x * x + 2 : ((5 - x) * x - 8) * x + 4;
    case Filter::Kaiser: return sinc(x) * bessel_i0(kKaiserShape * kKaiserShape * (1 - x * x / 9));
    case Filter::Lanczos: return sinc(x) * sinc(x / 3);
    default: return 1 - x;
  }
}

/// The source pixels that one output pixel draws on.
class Footprint {
 public:
  Footprint(int source_size, int size, Filter filter, int i)
      : filter_(filter), centre_((i + 0.5) * source_size / size) {
    const double ratio = static_cast<double>(source_size) / size;
    // A box is the output pixel's own area, and covers parts of source pixels. The others sample their centres.
    scale_ = filter == Filter::Box ? ratio : std::max(1.0, ratio);
    reach_ = radius_of(filter) * scale_ + (filter == Filter::Box ? 0.5 : 0);
  }

  int first() const { return static_cast<int>(std::floor(centre_ - reach_ + 0.5 + kSlack)); }
  int end() const { return static_cast<int>(std::ceil(centre_ + reach_ - 0.5 - kSlack)); }

  double weight(int position) const {
    const double distance = std::abs(position + 0.5 - centre_);
    if (filter_ == Filter::Box) return std::clamp(reach_ - distance, 0.0, std::min(1.0, scale_));
    return kernel_at(filter_, distance / scale_);
  }

 private:
  /// Keeps rounding from adding a tap of no weight.
  static constexpr double kSlack = 1e-9;

  Filter filter_;
  double centre_;
  double scale_;
  double reach_;
};

}  // namespace

AxisFilter::AxisFilter(int from_size, int to_size, Filter filter, int border)
    : source_size(from_size), picture_size(from_size - 2 * border), size(to_size) {
  // An axis that keeps its size must not be blurred.
  if (picture_size == size) filter = Filter::Box;
  first.resize(padded_width(size));
  for (size_t i = 0; i < first.size(); ++i) {
    const Footprint footprint(picture_size, size, filter, std::min(static_cast<int>(i), size - 1));
    first[i] = footprint.first() + border;
    taps = std::max(taps, footprint.end() - footprint.first());
  }
  weights.resize(runs() * kTapsPerRun * (halves() ? 1 : first.size()));
  std::vector<double> raw(taps);
  for (int i = 0; i < (halves() ? 1 : size); ++i) {
    const Footprint footprint(picture_size, size, filter, i);
    for (int tap = 0; tap < taps; ++tap) raw[tap] = footprint.weight(first[i] - border + tap);
    const double total = std::accumulate(raw.begin(), raw.end(), 0.0);
    for (int tap = 0; tap < taps; ++tap) weights[weight_index(i, tap)] = static_cast<float>(raw[tap] / total);
  }
}

int wrap_position(int position, int size, Wrap wrap) {
  if (wrap == Wrap::Clamp) return std::clamp(position, 0, size - 1);
  const int period = wrap == Wrap::Mirror ? 2 * size : size;
  const int phase = (position % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

}  // namespace texbake
