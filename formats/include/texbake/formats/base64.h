#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "texbake/buffer.h"

namespace texbake {

/// Such as "data:image/png;base64,iVBO...".
std::string data_uri(std::string_view media_type, Bytes content);

/// Padding may be left out. Empty if the text is not base64.
std::optional<Buffer> decode_base64(std::string_view text);

}  // namespace texbake
