#include "gltf/uri.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "byte_io.h"
#include "gltf/json.h"
#include "texbake/error.h"
#include "texbake/formats/base64.h"
#include "texbake/text.h"

namespace texbake::gltf {
namespace {

constexpr std::string_view kUnreserved = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";

/// Exporters often leave names unencoded, so a % without two digits stands for itself.
std::string percent_decoded(std::string_view uri) {
  std::string text;
  for (size_t i = 0; i < uri.size(); ++i) {
    uint8_t byte = 0;
    const char* digits = uri.data() + i + 1;
    const bool is_escape =
        uri[i] == '%' && i + 2 < uri.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    text += is_escape ? static_cast<char>(byte) : uri[i];
    if (is_escape) i += 2;
  }
  return text;
}

}  // namespace

bool is_data_uri(std::string_view uri) { return to_lower(uri.substr(0, 5)) == "data:"; }

Buffer content_of_data_uri(std::string_view uri) {
  const size_t comma = uri.find(',');
  const bool is_base64 = comma != std::string_view::npos && uri.substr(0, comma).ends_with(";base64");
  const std::optional<Buffer> content =
      is_base64 ? decode_base64(percent_decoded(uri.substr(comma + 1))) : std::nullopt;
  if (!content) throw_damaged(kKind, "a data URI is not base64");
  return *content;
}

std::string path_of_uri(std::string_view uri) {
  std::string path = percent_decoded(uri);
  std::replace(path.begin(), path.end(), '\\', '/');
  if (path.empty() || std::any_of(path.begin(), path.end(), [](unsigned char c) { return c < ' '; }))
    throw_damaged(kKind, "a URI is empty or holds a control character");
  // A scheme of one letter is a drive. Windows takes two slashes for a host, too.
  const size_t scheme_length = uri.find_first_not_of(kUnreserved);
  const bool has_scheme = scheme_length != std::string_view::npos && scheme_length > 1 && uri[scheme_length] == ':';
  if (has_scheme || path.starts_with("//")) {
    throw Error(Code::OutsideFolder, phrase("{} is no relative path, and texbake fetches nothing", uri),
                "put the file beside the model, and change the URI to its name");
  }
  return path;
}

std::string uri_of_name(std::string_view name) {
  std::string uri;
  for (const char c : name)
    uri += kUnreserved.find(c) != std::string_view::npos ? std::string(1, c)
                                                         : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  return uri;
}

}  // namespace texbake::gltf
