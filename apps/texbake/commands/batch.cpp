#include <fmt/core.h>

#include <filesystem>

#include "batch/manifest.h"
#include "batch/rules.h"
#include "batch/run.h"
#include "commands/commands.h"

namespace texbake::cli {
namespace {

ExitStatus run(const Arguments& arguments) {
  Selection selection;
  Recipe checked;
  for (const Option& option : arguments.options) {
    if (option.name == "target") {
      selection.targets.push_back(option.value);
    } else if (set_option(checked, option)) {
      selection.overrides.push_back(option);
    }
  }
  Manifest manifest = read_manifest(arguments.inputs.front());
  if (const std::optional<std::string> folder = arguments.value("output")) {
    manifest.output = {{"output", std::filesystem::absolute(*folder).string()}, std::string(kCommandLine)};
  }
  if (const std::optional<std::string> kinds = arguments.value("sources")) manifest.sources = parse_kinds(*kinds);
  for (const char* part : {"only", "sources"}) {
    if (arguments.flag("prune") && arguments.value(part))
      throw UsageError(fmt::format("--prune needs to see every source; leave out --{}", part));
  }
  return run_batch(manifest_batch(std::move(manifest), selection), arguments);
}

}  // namespace

Command batch_command() {
  return {
      .name = "batch",
      .summary = "Bake an asset tree as a manifest says",
      .inputs = "MANIFEST.toml",
      .min_inputs = 1,
      .max_inputs = 1,
      .options = joined({{"target", 0, "NAME", "Bake only this target. May be repeated"},
                         {"only", 0, "PATTERN", "Bake only the sources that match, as in a rule. May be repeated"},
                         kSourcesOption,
                         {"output", 'o', "FOLDER", "Override the manifest's output folder. It may hold {target}"},
                         {"quality", 'q', "1..9", "Override the manifest's quality, as for a quick preview"},
                         {"prune", 0, "", "Remove outputs of earlier runs whose source is gone"},
                         {"no-cache", 0, "", "Do without the default cache, .texbake-cache beside the manifest"}},
                        run_specs()),
      .examples = {"texbake batch texbake.toml --dry-run",
                   "texbake batch texbake.toml --target android --shard 1/4 --cache cache --html report.html"},
      .run = run,
      .spelling = as_key,
  };
}

}  // namespace texbake::cli
