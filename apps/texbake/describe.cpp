#include "describe.h"

#include <fmt/core.h>

#include <algorithm>

namespace texbake::cli {

void Description::add(const Description& more) {
  text += (text.empty() || more.text.empty() ? "" : ", ") + more.text;
  fields.update(more.fields);
}

Description describe(std::string_view container, const TextureInfo& texture) {
  const Shape& shape = texture.shape();
  const Labels& labels = texture.labels();
  std::string text =
      fmt::format("{} {} {}x{}", container, texture.codec().name, shape.extent.width, shape.extent.height);
  if (shape.depth > 1) text += fmt::format("x{}", shape.depth);
  if (shape.faces > 1) text += " cube";
  if (shape.is_array) text += fmt::format(" array of {}", shape.layers);
  text += fmt::format(", {} level{}", shape.levels, shape.levels == 1 ? "" : "s");
  if (labels.srgb) text += ", sRGB";
  if (labels.hdr) text += ", HDR";
  if (labels.premultiplied) text += ", premultiplied";
  if (labels.bottom_up) text += ", bottom row first";
  return {text,
          {{"container", container},
           {"codec", texture.codec().name},
           {"width", shape.extent.width},
           {"height", shape.extent.height},
           {"depth", shape.depth},
           {"levels", shape.levels},
           {"layers", shape.layers},
           {"faces", shape.faces},
           {"srgb", labels.srgb},
           {"hdr", labels.hdr},
           {"premultiplied", labels.premultiplied},
           {"bottom_up", labels.bottom_up}}};
}

Description describe(const AngularError& angles) {
  return {fmt::format("angular error {:.2f} degrees mean, {:.2f} at the 99th percentile, {:.2f} worst", angles.mean,
                      angles.percentile_99, angles.worst),
          {{"angle_mean", angles.mean}, {"angle_p99", angles.percentile_99}, {"angle_max", angles.worst}}};
}

std::string printable(const std::string& text) {
  // JSON's writer replaces what is not UTF-8.
  std::string valid = Json::parse(json_line(text));
  constexpr std::string_view kReplacement = "\xEF\xBF\xBD";
  for (size_t at = valid.find(kReplacement); at != std::string::npos; at = valid.find(kReplacement, at))
    valid.replace(at, kReplacement.size(), "?");
  constexpr unsigned char kDelete = 0x7F;
  std::replace_if(
      valid.begin(), valid.end(), [](unsigned char c) { return c < ' ' || c == kDelete; }, '?');
  return valid;
}

std::string describe_size(size_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (bytes < 1 << 10) return fmt::format("{} bytes", bytes);
  return bytes < 1 << 20 ? fmt::format("{:.1f} KiB", size / (1 << 10)) : fmt::format("{:.1f} MiB", size / (1 << 20));
}

}  // namespace texbake::cli
