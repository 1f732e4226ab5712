#include "record.h"

#include <nlohmann/json.hpp>

namespace texbake::cli {

std::string json_line(const Record& record) {
  nlohmann::ordered_json object = nlohmann::ordered_json::object();
  for (const auto& field : record) std::visit([&](const auto& value) { object[field.first] = value; }, field.second);
  return object.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

std::string json_string(const std::string& text) { return nlohmann::ordered_json(text).dump(); }

Record parse_record(std::string_view json) {
  Record record;
  const auto object = nlohmann::ordered_json::parse(json);
  for (const auto& field : object.items()) {
    const auto& value = field.value();
    auto& stored = record.emplace_back(field.key(), nullptr).second;
    if (value.is_boolean()) stored = value.get<bool>();
    if (value.is_number_unsigned()) stored = value.get<uint64_t>();
    if (value.is_number_float()) stored = value.get<double>();
    if (value.is_string()) stored = value.get<std::string>();
    if (value.is_array()) stored = value.get<std::vector<std::string>>();
  }
  return record;
}

}  // namespace texbake::cli
