#include "gltf/json.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <map>

#include "byte_io.h"
#include "texbake/error.h"
#include "texbake/formats/gltf.h"

namespace texbake::gltf {
namespace {

/// The library's own builder has no limit on depth, takes quadratic time over an ordered object, and rounds integers of
/// over 64 bits. This one keeps the digits of those in a binary value, which JSON text cannot otherwise give rise to.
class Builder : public Json::json_sax_t {
 public:
  Json take_result() { return std::move(open_.front().values.front()); }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(int64_t value) override { return add(value); }
  bool number_unsigned(uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& text) override {
    const bool is_integer = text.find_first_of(".eE") == std::string::npos;
    return add(is_integer ? Json::binary(std::vector<uint8_t>(text.begin(), text.end())) : Json(value));
  }
  bool string(std::string& value) override { return add(std::move(value)); }
  bool binary(Json::binary_t& /*value*/) override { return false; }

  bool start_array(size_t /*size*/) override { return open(); }
  bool end_array() override { return add(close().values); }

  bool start_object(size_t /*size*/) override { return open(); }
  /// A key that is given twice keeps its later value, as in a browser.
  bool key(std::string& name) override {
    Container& object = open_.back();
    const auto [entry, is_new] = object.positions.emplace(name, object.keys.size());
    object.next = entry->second;
    if (is_new) object.keys.push_back(std::move(name));
    return true;
  }
  bool end_object() override {
    Container closed = close();
    Json::object_t object;
    object.reserve(closed.keys.size());
    for (size_t i = 0; i < closed.keys.size(); ++i)
      object.emplace_back(std::move(closed.keys[i]), std::move(closed.values[i]));
    return add(std::move(object));
  }

  bool parse_error(size_t position, const std::string& /*token*/, const Json::exception& /*error*/) override {
    throw_damaged(kKind, fmt::format("its JSON is not valid at byte {}", position));
  }

 private:
  struct Container {
    Json::array_t values;
    std::vector<std::string> keys;
    std::map<std::string, size_t> positions;
    /// Where the next value goes.
    size_t next = 0;
  };

  bool open() {
    if (open_.size() > kMaxNesting) {
      throw Error(Code::OverLimit, phrase("the model's JSON nests more than {} deep", kMaxNesting),
                  "flatten its extras");
    }
    open_.emplace_back();
    return true;
  }

  Container close() {
    Container closed = std::move(open_.back());
    open_.pop_back();
    return closed;
  }

  bool add(Json value) {
    Container& container = open_.back();
    if (container.next == container.values.size()) container.values.emplace_back();
    container.values[container.next++] = std::move(value);
    return true;
  }

  std::vector<Container> open_{1};
};

/// `margin` is what starts a new line, or empty for no lines.
void append_json(const Json& json, const std::string& margin, std::string& text) {
  if (json.is_binary()) {
    text += as_text(json.get_binary());
  } else if (json.is_primitive() || json.empty()) {
    text += json.dump();
  } else {
    const std::string inner = margin.empty() ? margin : margin + "  ";
    text += json.is_object() ? '{' : '[';
    for (auto item = json.begin(); item != json.end(); ++item) {
      text.append(item == json.begin() ? "" : ",").append(inner);
      if (json.is_object()) text.append(Json(item.key()).dump()).append(margin.empty() ? ":" : ": ");
      append_json(*item, inner, text);
    }
    text.append(margin) += json.is_object() ? '}' : ']';
  }
}

std::string_view take_step(std::string_view& path) {
  const std::string_view step = path.substr(0, path.find('/'));
  path.remove_prefix(std::min(path.size(), step.size() + 1));
  return step;
}

const Json* child_of(const Json& json, std::string_view step) {
  if (json.is_array()) {
    size_t index = SIZE_MAX;
    std::from_chars(step.data(), step.data() + step.size(), index);
    return index < json.size() ? &json[index] : nullptr;
  }
  const auto member = json.find(step);
  return member == json.end() ? nullptr : &*member;
}

void visit_matches(const Json& json, std::string_view pattern, const std::string& place,
                   const std::function<void(const Json&, const std::string&)>& visit) {
  if (pattern.empty()) return visit(json, place);
  const std::string_view step = take_step(pattern);
  const auto enter = [&](const Json& child, std::string_view name) {
    visit_matches(child, pattern, fmt::format("{}{}{}", place, place.empty() ? "" : "/", name), visit);
  };
  if (step != "*") {
    if (const Json* child = child_of(json, step)) enter(*child, step);
  } else if (json.is_structured()) {
    for (const auto& item : json.items()) enter(item.value(), item.key());
  }
}

}  // namespace

Json parse_json(std::string_view text) {
  Builder builder;
  Json::sax_parse(text, &builder);
  return builder.take_result();
}

std::string json_text(const Json& json, bool is_indented) {
  std::string text;
  append_json(json, is_indented ? "\n" : "", text);
  return is_indented ? text + '\n' : text;
}

const Json* find(const Json& json, std::string_view path) {
  const Json* found = &json;
  while (found != nullptr && !path.empty()) found = child_of(*found, take_step(path));
  return found;
}

void for_each_at(const Json& json, std::string_view pattern,
                 const std::function<void(const Json& value, const std::string& place)>& visit) {
  visit_matches(json, pattern, "", visit);
}

void for_each_member(const Json& json, const std::function<void(const std::string& key, const Json& value)>& visit) {
  if (!json.is_structured()) return;
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (json.is_object()) visit(item.key(), *item);
    for_each_member(*item, visit);
  }
}

const Json::array_t& elements_of(const Json& json, std::string_view name) {
  static const Json::array_t kNone;
  const Json* array = find(json, name);
  if (array == nullptr) return kNone;
  if (!array->is_array()) throw_damaged(kKind, fmt::format("{} is not a list", name));
  return array->get_ref<const Json::array_t&>();
}

std::optional<size_t> as_count(const Json* value) {
  constexpr double kLargestExact = 0x1p53;
  if (value == nullptr || !value->is_number()) return std::nullopt;
  const auto number = value->get<double>();
  const bool is_count = number >= 0 && number <= kLargestExact && std::floor(number) == number;
  return is_count ? std::optional(static_cast<size_t>(number)) : std::nullopt;
}

std::optional<size_t> count_at(const Json& json, std::string_view path) { return as_count(find(json, path)); }

std::optional<double> number_at(const Json& json, std::string_view path) {
  const Json* value = find(json, path);
  return value != nullptr && value->is_number() ? std::optional(value->get<double>()) : std::nullopt;
}

std::string_view text_at(const Json& json, std::string_view path) {
  const Json* value = find(json, path);
  return value != nullptr && value->is_string() ? value->get_ref<const std::string&>() : std::string_view();
}

}  // namespace texbake::gltf
