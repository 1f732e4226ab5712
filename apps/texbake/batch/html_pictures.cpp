#include "batch/html_pictures.h"

#include <fmt/core.h>

#include <algorithm>

#include "texbake/formats/base64.h"
#include "texbake/formats/image_file.h"
#include "texbake/metrics.h"

namespace texbake::cli {
namespace {

constexpr int kThumbnailSide = 48, kOverviewSide = 256, kCloseUpSide = 64;

std::string data_url(const LazyImage& image) { return data_uri("image/png", write_png(image)); }

LazyImage shrunk(const LazyImage& image, int side) {
  const Recipe recipe = {.codec = &codec_named("rgba8"), .filter = Filter::Box, .max_size = side};
  const Source source = assemble({{image}}, recipe);
  return prepare(source, make_plan(source, recipe)).surfaces.front();
}

}  // namespace

HtmlPictures::HtmlPictures(const Prepared& prepared, const Texture& texture)
    : result_(texture.decode_lazily()), source_(prepared.copy ? result_ : prepared.references.front()) {
  const Preparation& steps = prepared.output.preparation;
  channels_ = steps.normal ? kRgb : prepared.output.scored_channels;
  for (LazyImage* image : {&result_, &source_}) {
    *image = steps.normal ? convert(unpack_normals(*image, *steps.normal, steps.normal_z), 3, SampleType::U8)
                          : for_display(*image);
  }
}

std::string HtmlPictures::thumbnail() const {
  return fmt::format(R"(<img alt="" src="{}">)", data_url(shrunk(result_, kThumbnailSide)));
}

std::string HtmlPictures::details() const {
  const LazyImage errors = difference_picture(source_, result_, channels_);
  const Structure structure = measure_structure(source_, result_, channels_);
  const Extent size = {std::min(kCloseUpSide, errors.width()), std::min(kCloseUpSide, errors.height())};
  const int left = std::clamp(structure.worst_x - size.width / 2, 0, errors.width() - size.width);
  const int top = std::clamp(structure.worst_y - size.height / 2, 0, errors.height() - size.height);
  const std::array<std::pair<std::string, const LazyImage*>, 3> views = {
      {{"Source", &source_}, {"Result", &result_}, {fmt::format("Error &times;{}", kDifferenceGain), &errors}}};
  const auto figure = [](const LazyImage& image, const std::string& caption) {
    return fmt::format(R"(<figure><img tabindex="0" alt="{1}" src="{0}"><figcaption>{1}</figcaption></figure>)",
                       data_url(image), caption);
  };
  std::string html = R"(<div class="pictures">)";
  for (const auto& [name, image] : views) html += figure(shrunk(*image, kOverviewSide), name);
  for (const auto& [name, image] : views) {
    html += figure(image->rows(top, top + size.height).crop(left, 0, size),
                   fmt::format("{} at the worst block ({}, {})", name, structure.worst_x, structure.worst_y));
  }
  return html + "</div>";
}

}  // namespace texbake::cli
