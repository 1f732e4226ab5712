#include "record.h"

#include <nlohmann/json.hpp>

namespace texbake::cli {

std::string json_line(const Record& record) {
  nlohmann::ordered_json object = nlohmann::ordered_json::object();
  for (const auto& field : record) std::visit([&](const auto& value) { object[field.first] = value; }, field.second);
  return object.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace texbake::cli
