#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "json_text.h"
#include "texbake/formats/container.h"
#include "texbake/normals.h"

namespace texbake::cli {

/// The same facts for people and for scripts.
struct Description {
  std::string text;
  Json fields = Json::object();

  void add(const Description& more);
};

/// Such as "dds bc1 512x512, 10 levels, sRGB".
Description describe(std::string_view container, const TextureInfo& texture);

/// Such as "angular error 0.41 degrees mean, 1.90 at the 99th percentile, 6.20 worst".
Description describe(const AngularError& angles);

/// UTF-8 with "?" for each control character and stray byte, so that a name cannot steer a terminal or end a comment.
std::string printable(const std::string& text);

/// Such as "170.8 KiB".
std::string describe_size(size_t bytes);

}  // namespace texbake::cli
