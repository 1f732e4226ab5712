#include "batch/batch.h"

namespace texbake::cli {

void add_or_unset(std::vector<Placed>& options, Placed placed) {
  if (placed.option.value != kUnset) {
    options.push_back(std::move(placed));
    return;
  }
  std::erase_if(options, [&](const Placed& earlier) { return earlier.option.name == placed.option.name; });
}

Recipe recipe_of(const std::vector<Placed>& options) {
  Recipe recipe;
  for (const Placed& placed : options) set_option(recipe, placed.option);
  return recipe;
}

}  // namespace texbake::cli
