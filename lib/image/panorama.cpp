#include "image/panorama.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "image/cube.h"
#include "image/highlights.h"
#include "image/resample.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

/// atan2 in turns, from a series, because libm's last bits differ between systems and would change our output.
double angle_of(double y, double x) {
  const double length = std::sqrt(x * x + y * y);
  if (length == 0) return 0;
  // Halving the angle twice makes the series converge quickly.
  const double half = y / (length + std::abs(x));
  const double quarter = half / (1 + std::sqrt(1 + half * half));
  double series = 0;
  for (int n = 13; n > 0; n -= 2) series = 1.0 / n - quarter * quarter * series;
  const double angle = 4 * quarter * series / (2 * std::numbers::pi);
  return x >= 0 ? angle : std::copysign(0.5, y) - angle;
}

/// Where a direction lies in a panorama whose centre looks along +Z, in widths and heights.
std::array<double, 2> panorama_position(const Direction& direction) {
  const auto [x, y, z] = direction;
  return {angle_of(x, z) + 0.5, 2 * angle_of(std::sqrt(x * x + z * z), y)};
}

/// Reads a panorama in the space where averaging is right: linear light, with colour weighted by alpha.
template <class Sample>
class PanoramaSampler {
 public:
  PanoramaSampler(const Image& panorama, const Meaning& meaning)
      : panorama_(panorama), is_weighted_(meaning.alpha == AlphaUse::Straight && panorama.has_alpha_channel()) {
    if constexpr (std::is_integral_v<Sample>) {
      Image ramp({256, kCodes / 256}, 1, panorama.type());
      std::iota(ramp.mutable_row<Sample>(0), ramp.mutable_row<Sample>(0) + kCodes, 0);
      linear_colors_ = reinterpret_values(ramp, meaning, {}, SampleType::F32);
    }
  }

  /// Bilinear, wrapping around the horizon.
  void sample(double across, double down, float* pixel) const {
    const double u = (across + 1) * panorama_.width() - 0.5;
    const double v = std::clamp(down * panorama_.height() - 0.5, 0.0, panorama_.height() - 1.0);
    const int column = static_cast<int>(u);
    const int top = static_cast<int>(v);
    const int channels = panorama_.channels();
    const int left = column % panorama_.width() * channels;
    const int right = (column + 1) % panorama_.width() * channels;
    const auto* upper = panorama_.row<Sample>(top);
    const auto* lower = panorama_.row<Sample>(std::min(top + 1, panorama_.height() - 1));
    for (int c = 0; c < channels; ++c) {
      const auto blend = [&](const Sample* row) {
        return value(row + left, c) * (column + 1 - u) + value(row + right, c) * (u - column);
      };
      pixel[c] = static_cast<float>(blend(upper) * (top + 1 - v) + blend(lower) * (v - top));
    }
  }

 private:
  static constexpr int kCodes = std::is_integral_v<Sample> ? 1 << 8 * sizeof(Sample) % 32 : 2;

  static float as_stored(Sample sample) { return static_cast<float>(sample) / (kCodes - 1); }

  float value(const Sample* pixel, int channel) const {
    const int last = panorama_.channels() - 1;
    if (channel == last && panorama_.has_alpha_channel()) return as_stored(pixel[last]);
    float color = as_stored(pixel[channel]);
    if constexpr (std::is_integral_v<Sample>) color = linear_colors_.row<float>(0)[pixel[channel]];
    return is_weighted_ ? color * (as_stored(pixel[last]) + kHiddenWeight) : color;
  }

  const Image& panorama_;
  bool is_weighted_;
  /// For integer samples, by their value.
  Image linear_colors_;
};

/// The mean over a face's pixel, from `count` samples each way.
template <class Sample>
void sample_finely(const PanoramaSampler<Sample>& sampler, int face, int x, int y, int size, int count,
                   std::span<float> pixel) {
  const auto offset = [count](int i) { return (i + 0.5) / count - 0.5; };
  std::array<double, 4> sums = {};
  for (int i = 0; i < count * count; ++i) {
    const auto [across, down] =
        panorama_position(direction_of(face, x + offset(i % count), y + offset(i / count), size));
    sampler.sample(across, down, pixel.data());
    for (size_t c = 0; c < pixel.size(); ++c) sums[c] += pixel[c];
  }
  for (size_t c = 0; c < pixel.size(); ++c) pixel[c] = static_cast<float>(sums[c] / (count * count));
}

template <class Sample>
std::vector<Image> project(const Image& panorama, const Meaning& meaning) {
  constexpr int kUp = 2, kDown = 3, kFront = 4;
  constexpr std::array kSidesInTurn = {kFront, 0, 5, 1};
  const int size = cube_face_size(panorama.extent())->width;
  const PanoramaSampler<Sample> sampler(panorama, meaning);
  const Highlights highlights(panorama);
  std::vector<Image> faces(6);
  for (Image& face : faces) face = Image({size, size}, panorama.channels(), panorama.type());
  // The angles take most of the time. The four sides share theirs, a quarter turn apart, and so do top and bottom.
  parallel_rows(6 * size, size, [&](int first, int end) {
    Image row_of_each({size, 6}, panorama.channels(), SampleType::F32);
    const auto fill = [&](int face, int x, int y, double across, double down) {
      const std::span pixel(row_of_each.mutable_row<float>(face) + x * panorama.channels(), panorama.channels());
      const int count = highlights.samples_at(across, down);
      count > 1 ? sample_finely(sampler, face, x, y, size, count, pixel) : sampler.sample(across, down, pixel.data());
    };
    for (int y = first; y < end; ++y) {
      for (int x = 0; x < size; ++x) {
        const std::array<double, 2> side = panorama_position(direction_of(kFront, x, y, size));
        for (int turn = 0; turn < 4; ++turn) fill(kSidesInTurn[turn], x, y, side[0] + turn / 4.0, side[1]);
        const std::array<double, 2> pole = panorama_position(direction_of(kUp, x, y, size));
        fill(kUp, x, y, pole[0], pole[1]);
        fill(kDown, x, size - 1 - y, pole[0], 1 - pole[1]);
      }
      for (int face = 0; face < 6; ++face) {
        Image row = faces[face].crop(0, face == kDown ? size - 1 - y : y, {size, 1});
        convert_row(row_of_each.crop(0, face, {size, 1}), 0, {}, meaning, row);
      }
    }
  });
  return faces;
}

}  // namespace

std::vector<Image> project_panorama(const Image& panorama, const Meaning& meaning) {
  constexpr std::array kProjectors = {project<uint8_t>, project<uint16_t>, project<float>};
  return kProjectors[static_cast<size_t>(panorama.type())](panorama, meaning);
}

}  // namespace texbake
