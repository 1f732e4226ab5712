#pragma once

// A model's JSON, which must come out as it went in wherever we do not edit it.

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace texbake::gltf {

using Json = nlohmann::ordered_json;

inline constexpr std::string_view kKind = "glTF";

/// Throws Error for bad JSON, or for nesting past kMaxNesting.
Json parse_json(std::string_view text);
std::string json_text(const Json& json, bool is_indented);

/// What lies at a path such as "extensions/KHR_texture_basisu/source". Null if nothing does.
const Json* find(const Json& json, std::string_view path);

/// Visits all that matches a path in which * stands for every element or member. `place` is a path without a *.
void for_each_at(const Json& json, std::string_view pattern,
                 const std::function<void(const Json& value, const std::string& place)>& visit);

/// Visits every member of every object below `json`.
void for_each_member(const Json& json, const std::function<void(const std::string& key, const Json& value)>& visit);

/// An array's elements, or none if it is absent.
const Json::array_t& elements_of(const Json& json, std::string_view name);

/// Empty for anything but a whole number from 0 up, which glTF also lets a file write as 2.0.
std::optional<size_t> as_count(const Json* value);

// The value at a path, if it is there and of that type.

std::optional<size_t> count_at(const Json& json, std::string_view path);
std::optional<double> number_at(const Json& json, std::string_view path);
std::string_view text_at(const Json& json, std::string_view path);

}  // namespace texbake::gltf
