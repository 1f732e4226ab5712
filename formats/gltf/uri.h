#pragma once

#include <string>
#include <string_view>

#include "texbake/buffer.h"

namespace texbake::gltf {

bool is_data_uri(std::string_view uri);
/// Throws Error if it is not base64.
Buffer content_of_data_uri(std::string_view uri);

/// Throws Error for a URI with a scheme or a host, which names no file that came with the model.
std::string path_of_uri(std::string_view uri);
std::string uri_of_name(std::string_view name);

}  // namespace texbake::gltf
