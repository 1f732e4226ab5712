#include "image/panorama.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "image/cube.h"
#include "image/highlights.h"
#include "image/panorama_places.h"
#include "image/resample.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

/// Reads a panorama in the space where averaging is right: linear light, with colour weighted by alpha.
template <class Sample, size_t kChannels>
class PanoramaSampler {
 public:
  using Pixel = std::array<float, kChannels>;

  PanoramaSampler(const Image& panorama, const Meaning& meaning)
      : panorama_(panorama), is_weighted_(meaning.alpha == AlphaUse::Straight) {
    if constexpr (std::is_integral_v<Sample>) {
      Image ramp({256, kCodes / 256}, 1, panorama.type());
      std::iota(ramp.mutable_row<Sample>(0), ramp.mutable_row<Sample>(0) + kCodes, 0);
      linear_colors_ = reinterpret_values(ramp, meaning, {}, SampleType::F32);
    }
  }

  /// Bilinear, wrapping around the horizon.
  Pixel sample(PanoramaPlace place) const {
    const auto [width, height] = panorama_.extent();
    // Counted from the centre of the pixel before the first, so that casts round down.
    const float u = place.across * static_cast<float>(width) + 0.5f;
    const float v = place.down * static_cast<float>(height) + 0.5f;
    const int column = static_cast<int>(u);
    const int row = static_cast<int>(v);
    const int left = column == 0 ? width - 1 : column - 1;
    const int right = column == width ? 0 : column;
    const auto along = [&](int y) {
      const auto* pixels = panorama_.row<Stored>(y);
      return mixed(value_of(pixels[left]), value_of(pixels[right]), u - static_cast<float>(column));
    };
    return mixed(along(std::max(row - 1, 0)), along(std::min(row, height - 1)), v - static_cast<float>(row));
  }

 private:
  using Stored = std::array<Sample, kChannels>;
  static constexpr int kCodes = std::is_integral_v<Sample> ? 1 << 8 * sizeof(Sample) % 32 : 2;
  static constexpr size_t kColors = kChannels < 3 ? 1 : 3;

  static Pixel mixed(Pixel first, const Pixel& second, float share) {
    for (size_t c = 0; c < kChannels; ++c) first[c] = first[c] * (1 - share) + second[c] * share;
    return first;
  }

  Pixel value_of(const Stored& stored) const {
    Pixel pixel;
    for (size_t c = 0; c < kColors; ++c) {
      if constexpr (std::is_integral_v<Sample>) {
        pixel[c] = linear_colors_.row<float>(0)[stored[c]];
      } else {
        pixel[c] = stored[c];
      }
    }
    if constexpr (kChannels > kColors) {
      pixel.back() = static_cast<float>(stored.back()) / (kCodes - 1);
      for (size_t c = 0; c < kColors && is_weighted_; ++c) pixel[c] *= pixel.back() + kHiddenWeight;
    }
    return pixel;
  }

  const Image& panorama_;
  bool is_weighted_;
  /// For integer samples, by their value.
  Image linear_colors_;
};

/// The centre of one of `count` equal parts of a face's side, which runs from -1 to 1.
float centre_of(int part, int count) { return static_cast<float>(2 * part + 1 - count) / static_cast<float>(count); }

/// The mean over a face's pixel, from `count` samples each way.
template <class Sampler>
typename Sampler::Pixel sample_finely(const Sampler& sampler, int face, int x, int y, int size, int count) {
  std::array<float, Highlights::kMostSamples> rights = {};
  std::array<PanoramaPlace, Highlights::kMostSamples> places = {};
  for (int i = 0; i < count; ++i) rights[i] = centre_of(x * count + i, size * count);
  std::array<double, 4> sums = {};
  for (int row = 0; row < count; ++row) {
    find_panorama_places(face, std::span(rights).first(count), centre_of(y * count + row, size * count), places);
    for (const PanoramaPlace place : std::span(places).first(count)) {
      const auto pixel = sampler.sample(place);
      for (size_t c = 0; c < pixel.size(); ++c) sums[c] += pixel[c];
    }
  }
  typename Sampler::Pixel mean;
  for (size_t c = 0; c < mean.size(); ++c) mean[c] = static_cast<float>(sums[c] / (count * count));
  return mean;
}

template <class Sample, size_t kChannels>
std::vector<Image> project(const Image& panorama, const Meaning& meaning) {
  using Sampler = PanoramaSampler<Sample, kChannels>;
  const int size = cube_face_size(panorama.extent())->width;
  const Sampler sampler(panorama, meaning);
  const Highlights highlights(panorama);
  std::vector<float> rights(size);
  for (int x = 0; x < size; ++x) rights[x] = centre_of(x, size);
  std::vector<Image> faces(6);
  for (Image& face : faces) face = Image({size, size}, kChannels, panorama.type());
  parallel_rows(size, 6 * size, [&](int first, int end) {
    std::vector<PanoramaPlace> places(size);
    Image linear({size, 1}, kChannels, SampleType::F32);
    auto* pixels = linear.mutable_row<typename Sampler::Pixel>(0);
    for (int row = first; row < end; ++row) {
      const int face = row / size;
      const int y = row % size;
      find_panorama_places(face, rights, centre_of(y, size), places);
      for (int x = 0; x < size; ++x) {
        const int count = highlights.samples_at(places[x]);
        pixels[x] = count > 1 ? sample_finely(sampler, face, x, y, size, count) : sampler.sample(places[x]);
      }
      Image stored = faces[face].crop(0, y, {size, 1});
      convert_row(linear, 0, {}, meaning, stored);
    }
  });
  return faces;
}

template <class Sample>
constexpr std::array kByChannels = {project<Sample, 1>, project<Sample, 2>, project<Sample, 3>, project<Sample, 4>};

}  // namespace

std::vector<Image> project_panorama(const Image& panorama, const Meaning& meaning) {
  constexpr std::array kProjectors = {kByChannels<uint8_t>, kByChannels<uint16_t>, kByChannels<float>};
  return kProjectors[static_cast<size_t>(panorama.type())][panorama.channels() - 1](panorama, meaning);
}

}  // namespace texbake
