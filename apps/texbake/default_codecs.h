#pragma once

#include <string_view>

#include "texbake/bake.h"

namespace texbake::cli {

/// The codec for each kind of image. An empty name means that there is none.
struct CodecChoices {
  std::string_view opaque;
  std::string_view cutout;
  std::string_view smooth_alpha;
  std::string_view grey_data;
  std::string_view normal;
  std::string_view hdr;
};

/// What a container gets when no codec is named.
const CodecChoices& default_codecs(std::string_view format);

/// Throws Error if the choices have nothing for this kind of image.
const Codec& choose_codec(const CodecChoices& choices, const Source& source, const Recipe& recipe);

}  // namespace texbake::cli
