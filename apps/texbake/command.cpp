#include "command.h"

#include <fmt/core.h>

#include "commands/commands.h"
#include "texbake/parse.h"

namespace texbake::cli {

Recipe Arguments::recipe() const {
  Recipe recipe = recipe_from(implied);
  for (const Option& option : options) set_option(recipe, option);
  return recipe;
}

std::optional<std::string> Arguments::value(std::string_view name) const {
  std::optional<std::string> last;
  for (const Option& option : options) {
    if (option.name == name) last = option.value;
  }
  return last;
}

int Arguments::index(std::string_view name) const {
  return about(fmt::format("--{}", name), [&] { return parse_int(value(name).value_or("0"), 0, kAnyNumber); });
}

std::string Arguments::required(std::string_view name) const {
  if (std::optional<std::string> given = value(name)) return *given;
  throw UsageError(fmt::format("--{} is missing; add it, or see --help", name));
}

std::vector<Command> all_commands() {
  return {
      encode_command(), decode_command(), info_command(),     compare_command(),     bench_command(),
      batch_command(),  init_command(),   fit_command(),      gltf_command(),        formats_command(),
      shader_command(), brdf_command(),   generate_command(), texturetool_command(),
  };
}

}  // namespace texbake::cli
