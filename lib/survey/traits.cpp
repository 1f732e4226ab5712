// What an image's pixels say of its use. The limits here were set on the model-labelled art of five games, with some
// 130 normal maps among 4,300 images.

#include <algorithm>
#include <cmath>
#include <set>

#include "image/normals.h"
#include "plan/source_warnings.h"
#include "survey/pixel_sample.h"
#include "texbake/survey.h"

namespace texbake {
namespace {

template <class Test>
float share_of(const PixelSample& sample, Test test) {
  const auto count = std::count_if(sample.colors().begin(), sample.colors().end(), test);
  return static_cast<float>(count) / static_cast<float>(sample.colors().size());
}

/// Resized and JPEG maps have vectors a good deal shorter than 1.
bool is_roughly_unit(const std::array<float, 3>& v) {
  return v[2] > 0 && std::abs(std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]) - 1) < 0.3f;
}

/// The slopes of a surface cancel out, and those along X say nothing of those along Y. In a picture, even one of a blue
/// sky, red and green rise and fall together.
NormalEvidence evidence_in(const PixelSample& sample) {
  if (sample.colors().empty()) return NormalEvidence::None;
  const float lean = std::max(std::abs(sample.mean(0)), std::abs(sample.mean(1)));
  const float likeness = sample.correlation(0, 1);
  const float unit = share_of(sample, is_roughly_unit);
  if (unit >= 0.9f && lean < 0.12f && likeness < 0.5f) return NormalEvidence::Plain;
  const float facing = share_of(sample, [](const std::array<float, 3>& v) { return v[2] > 0; });
  const bool has_no_z = sample.mean(2) < -0.98f && lean < 0.1f;
  const bool is_level = (facing >= 0.75f || has_no_z) && (lean < 0.05f || (lean < 0.3f && likeness < 0.7f));
  return is_level || (unit >= 0.8f && lean < 0.5f && likeness < 0.7f) ? NormalEvidence::Possible : NormalEvidence::None;
}

bool looks_packed(const PixelSample& sample) {
  return std::min({sample.correlation(0, 1), sample.correlation(0, 2), sample.correlation(1, 2)}) < 0.5f;
}

/// JPEG leaves a trace of colour in grey.
bool has_only_grey(const Image& image) {
  constexpr int kTolerance = 2;
  for (int y = 0; y < image.height(); ++y) {
    const Image row = convert(image.crop(0, y, {image.width(), 1}), 3, SampleType::U8);
    for (const uint8_t* pixel = row.row(0); pixel != row.row(0) + row.row_bytes(); pixel += 3) {
      if (std::max(std::abs(pixel[0] - pixel[1]), std::abs(pixel[0] - pixel[2])) > kTolerance) return false;
    }
  }
  return true;
}

/// As pixel art has. Large images are not counted.
bool has_few_colors(const Image& image) {
  constexpr size_t kMostColors = 64, kLargestArea = size_t{128} * 128;
  if (image.extent().area() > kLargestArea) return false;
  std::set<std::array<float, 4>> colors;
  for (int y = 0; y < image.height() && colors.size() <= kMostColors; ++y) {
    for (int x = 0; x < image.width(); ++x) colors.insert(image.pixel(x, y));
  }
  return colors.size() <= kMostColors;
}

}  // namespace

NormalEvidence normal_evidence(const LazyImage& image) {
  return image.is_grey() ? NormalEvidence::None : evidence_in(PixelSample(image));
}

ImageTraits traits_of(const Image& image, std::string name) {
  const bool is_hdr = image.type() == SampleType::F32;
  const bool is_grey = image.is_grey() || (!is_hdr && has_only_grey(image));
  const NormalEvidence normals = is_grey ? NormalEvidence::None : normal_evidence(image);
  return {.name = std::move(name),
          .extent = image.extent(),
          .is_hdr = is_hdr,
          .has_alpha = find_transparency(image) != Transparency::Opaque,
          .is_grey = is_grey,
          .has_spare_channels = is_grey && !image.is_grey(),
          .looks_packed = !is_grey && looks_packed(PixelSample(image)),
          .has_few_colors = has_few_colors(image),
          .normals = normals,
          .has_unit_vectors = normals != NormalEvidence::None && is_tangent_space(find_stray_normals(image))};
}

}  // namespace texbake
