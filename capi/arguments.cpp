#include "arguments.h"

#include <algorithm>
#include <span>

#include "pixels.h"
#include "texbake/formats/bake_files.h"
#include "texbake/options.h"

namespace texbake::capi {
namespace {

Option option_of(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals != std::string_view::npos)
    return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
  for (const OptionSpec& spec : recipe_options()) {
    if (spec.name == text && !spec.value_name.empty())
      throw UsageError(Code::BadUsage, phrase("{} needs a value", text), phrase("write {}={}", text, spec.value_name));
  }
  return {std::string(text), "true"};
}

/// A file that stands alone may be decoded while it is baked.
Input input_of(const texbake_input& given, const ReadOptions& options, bool is_alone) {
  const std::string name = given.name != nullptr ? given.name : "";
  if (given.layout != nullptr) {
    Input input = CallersPixels(*given.layout, given.data, given.size).read();
    input.name = name;
    return input;
  }
  const Bytes file = bytes_at(given.data, given.size, "an input's data");
  const auto open = [&] { return is_alone ? open_input(file, {}, name, options) : read_input(file, name, options); };
  return name.empty() ? open() : about(name, open);
}

}  // namespace

Bytes bytes_at(const void* data, size_t size, const char* name) {
  return {static_cast<const uint8_t*>(size > 0 ? required(data, name) : data), size};
}

std::string as_assignment(const Option& option) {
  return '"' + option.name + (option.value.empty() || option.value == "true" ? "" : '=' + option.value) + '"';
}

Recipe recipe_of(const char* const* options) {
  std::vector<Option> list;
  for (; options != nullptr && *options != nullptr; ++options) list.push_back(option_of(*options));
  const Recipe recipe = recipe_from(list);
  check_recipe(recipe, headers_for(recipe));
  return recipe;
}

Headers headers_for(const Recipe& recipe) {
  return recipe.format || recipe.target != nullptr ? all_headers() : Headers();
}

Inputs inputs_of(const texbake_input* inputs, size_t count, const Recipe& recipe) {
  if (count == 0) throw BadArgument("there is no input");
  const std::vector<std::string> named = named_inputs(recipe);
  Inputs gathered;
  for (const texbake_input& input : std::span(required(inputs, "the list of inputs"), count)) {
    if (input.name == nullptr || std::find(named.begin(), named.end(), input.name) == named.end()) {
      gathered.images.push_back(input_of(input, read_options_of(recipe), count == 1));
    } else if (!gathered.named.emplace(input.name, input_of(input, {}, false)).second) {
      throw BadArgument(std::string("two inputs have the name '") + input.name + "', which an option uses");
    }
  }
  if (gathered.images.empty()) throw BadArgument("options name every input; pass the image itself under another name");
  return gathered;
}

}  // namespace texbake::capi
