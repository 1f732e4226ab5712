#include "batch/glob.h"
#include "batch/manifest.h"
#include "files.h"
#include "fuzz.h"

void texbake::fuzz::consume(Bytes input) {
  using namespace cli;
  const Manifest manifest = parse_manifest(as_text(input), "fuzzed.toml");
  Recipe recipe = {.format = "ktx2"};
  const auto set = [&](const Placed& placed) {
    if (placed.option.value != kUnset) set_option(recipe, placed.option);
  };
  for (const Placed& placed : manifest.defaults) set(placed);
  for (const Rule& rule : manifest.rules) {
    for (const std::string& pattern : rule.patterns) match_glob(pattern, "ui/r\u00F6ck.v2/wall_normal.PNG");
    for (const Placed& placed : rule.options) set(placed);
  }
  // Planning for a made-up image reaches every check, and costs nothing.
  const InputFacts image = {.extent = {96, 48}, .has_alpha = input.size() % 2 == 0};
  make_plan(recipe, {{image}, std::vector(named_inputs(recipe).size(), image)}, all_headers());
}
