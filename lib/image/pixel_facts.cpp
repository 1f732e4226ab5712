#include "image/pixel_facts.h"

#include <algorithm>
#include <atomic>

#include "image/float_range.h"
#include "image/normals.h"
#include "image/row_reader.h"
#include "texbake/survey.h"
#include "texbake/threads.h"
#include "tiles/filler.h"

namespace texbake {
namespace {

template <class Sample, int kChannels>
bool row_has_color_in_holes(const Image& image, int y) {
  const auto* pixels = image.row<std::array<Sample, kChannels>>(y);
  uint8_t found = 0;
  for (int x = 0, width = image.width(); x < width; ++x) {
    uint8_t has_color = 0;
    for (int c = 0; c < kChannels - 1; ++c) has_color |= pixels[x][c] != 0;
    found |= has_color & (pixels[x][kChannels - 1] <= 0);
  }
  return found != 0;
}

bool has_color_in_holes(const LazyImage& image) {
  constexpr std::array kRowTests = {
      std::array{row_has_color_in_holes<uint8_t, 2>, row_has_color_in_holes<uint8_t, 4>},
      std::array{row_has_color_in_holes<uint16_t, 2>, row_has_color_in_holes<uint16_t, 4>},
      std::array{row_has_color_in_holes<float, 2>, row_has_color_in_holes<float, 4>}};
  const auto row_test = kRowTests[static_cast<size_t>(image.type())][image.is_grey() ? 0 : 1];
  std::atomic<bool> found = false;
  parallel_rows(image.width(), image.height(), [&](int first, int end) {
    const Image rows = found ? Image() : image.rows(first, end);
    for (int y = 0; y < rows.height() && !found; ++y) {
      if (row_test(rows, y)) found = true;
    }
  });
  return found;
}

/// A stride that the compiler knows lets it vectorise the loop.
template <size_t kChannels, class Sample>
Sample highest_in_row(const Sample* samples, size_t width, Sample highest) {
  for (size_t x = 0; x < width; ++x) {
    const Sample alpha = samples[x * kChannels + kChannels - 1];
    highest = alpha > highest ? alpha : highest;
  }
  return highest;
}

template <class Sample>
float highest_alpha_of(const LazyImage& image, Sample full) {
  const auto in_row = image.is_grey() ? highest_in_row<2, Sample> : highest_in_row<4, Sample>;
  Sample highest = 0;
  RowReader reader(image);
  // From the middle, where a sprite is soonest found to be opaque.
  for (int i = 0; i < image.height() && highest < full; ++i) {
    const RowReader::Place place = reader.find((i + image.height() / 2) % image.height());
    highest = in_row(place.rows.row<Sample>(place.y), image.width(), highest);
  }
  return static_cast<float>(highest) / full;
}

float highest_alpha(const LazyImage& image) {
  if (image.type() == SampleType::F32) return highest_alpha_of(image, 1.0f);
  return image.type() == SampleType::U8 ? highest_alpha_of<uint8_t>(image, 255)
                                        : highest_alpha_of<uint16_t>(image, 65535);
}

void add_alpha_facts(const Source& source, PixelFacts& facts) {
  for (const LazyImage& image : source.images)
    facts.transparency = std::max(facts.transparency, find_transparency(image));
  if (facts.transparency != Transparency::Opaque) {
    facts.filler_color = find_filler_color(source.images.front());
    facts.highest_alpha = 0;
    for (const LazyImage& image : source.images)
      facts.highest_alpha = std::max(facts.highest_alpha, highest_alpha(image));
  }
  facts.has_color_in_holes = facts.transparency == Transparency::Cutout &&
                             std::any_of(source.images.begin(), source.images.end(), has_color_in_holes);
  if (source.companion) facts.transparency = std::max(facts.transparency, find_transparency(*source.companion));
}

/// An icon may be that shade of blue by chance.
bool looks_like_normal_map(const LazyImage& image) {
  constexpr size_t kLeastArea = size_t{64} * 64;
  return image.extent().area() >= kLeastArea && normal_evidence(image) == NormalEvidence::Plain;
}

void add_normal_facts(const LazyImage& image, StrayNormals& worst) {
  const StrayNormals found = find_stray_normals(image);
  worst = {std::max(worst.facing_away, found.facing_away), std::max(worst.far_from_unit, found.far_from_unit)};
}

}  // namespace

PixelFacts find_pixel_facts(const Source& source) {
  PixelFacts facts = {.type = source.images.front().type(), .is_grey = source.images.front().is_grey()};
  if (source.assembly.alpha != AlphaMode::Ignore) add_alpha_facts(source, facts);
  for (const LazyImage& image : source.images) {
    const FloatRange found = find_float_range(image);
    facts.float_range.has_negative |= found.has_negative;
    facts.float_range.has_excessive |= found.has_excessive;
    if (source.assembly.role == Role::Normal) add_normal_facts(image, facts.stray_normals);
  }
  facts.looks_like_normal_map = source.assembly.role == Role::Color && looks_like_normal_map(source.images.front());
  if (source.assembly.is_pair) add_normal_facts(*source.companion, facts.stray_normals);
  return facts;
}

PixelFacts guess_pixel_facts(const Source& source) {
  const LazyImage& image = source.images.front();
  PixelFacts facts = {.type = image.type(), .is_grey = image.is_grey()};
  if (source.assembly.alpha == AlphaMode::Ignore || !image.has_alpha_channel()) return facts;
  constexpr int kRowsSeen = 16;
  const Image top = image.rows(0, std::min(kRowsSeen, image.height()));
  // Any hole at all is most often the margin around something with soft edges.
  if (find_transparency(top) != Transparency::Opaque) {
    facts.transparency = Transparency::Smooth;
    facts.filler_color = find_filler_color(top);
  }
  return facts;
}

}  // namespace texbake
