#include "json_text.h"

#include <nlohmann/json.hpp>

namespace texbake::cli {

std::string json_line(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

std::string json_string(const std::string& text) { return Json(text).dump(); }

}  // namespace texbake::cli
