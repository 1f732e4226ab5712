#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "batch/rules.h"
#include "batch/run.h"
#include "commands/commands.h"
#include "files.h"
#include "fit/fitting.h"
#include "stopwatch.h"
#include "texbake/parse.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

SizeBudget budget_of(const Arguments& arguments) {
  const bool is_download = arguments.value("download").has_value();
  if (is_download == arguments.value("gpu-memory").has_value())
    throw UsageError("give one budget: --gpu-memory SIZE or --download SIZE");
  const std::string name = is_download ? "download" : "gpu-memory";
  return {about("--" + name, [&] { return parse_byte_size(arguments.required(name)); }), is_download};
}

std::string begin_mark(const std::string& target) {
  return "# Start of the rules that 'texbake fit' wrote for " + target + ':';
}
std::string end_mark(const std::string& target) { return "# End of the rules for " + target + '.'; }

/// So that fitting again starts from the same manifest as before.
std::string without_earlier_fit(std::string text, const std::string& target) {
  const size_t begin = text.find(begin_mark(target));
  const size_t end = text.find(end_mark(target), begin);
  if (end != std::string::npos) text.erase(begin, end + end_mark(target).size() - begin);
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text + '\n';
}

/// The same manifest for another folder.
std::string moved(std::string_view text, const Manifest& manifest, const std::string& new_path) {
  const fs::path home = fs::absolute(manifest.path).parent_path();
  const fs::path new_home = fs::absolute(new_path).parent_path();
  if (new_path == kStandardStream || fs::weakly_canonical(home) == fs::weakly_canonical(new_home))
    return std::string(text);
  const auto path_from_there = [&](const fs::path& path) {
    return json_string((path.is_absolute() ? path : fs::proximate(home / path, new_home)).generic_string());
  };
  std::string result = fmt::format("source = {}\noutput = {}\n", path_from_there(manifest.source),
                                   path_from_there(manifest.output.option.value));
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const std::vector<std::string_view> lines = split(text.substr(text.starts_with(kByteOrderMark) ? 3 : 0), '\n');
  for (size_t i = 0; i + 1 < lines.size(); ++i) {
    if (std::count(manifest.lines_with_paths.begin(), manifest.lines_with_paths.end(), i + 1) == 0)
      result += fmt::format("{}\n", lines[i]);
  }
  return result;
}

std::string rule_for(const FittedTexture& texture, const std::string& target) {
  std::string text = fmt::format("\n[[rule]]  # {}\nmatch = {}\ntargets = {}\n", describe_size(texture.choice.bytes),
                                 json_string(texture.name), json_string(target));
  for (const std::string& name : texture.choice.dropped) text += as_key({name, std::string(kUnset)}) + '\n';
  for (const Option& option : texture.choice.options) text += as_key(option) + '\n';
  return text;
}

ExitStatus run(const Arguments& arguments) {
  const Stopwatch stopwatch;
  const std::string& path = arguments.inputs.front();
  const std::string output = arguments.required("output");
  const std::string target = arguments.required("target");
  const SizeBudget budget = budget_of(arguments);
  const std::string text = without_earlier_fit(std::string(as_text(read_file(path).bytes())), target);
  const Manifest manifest = parse_manifest(text, path);
  const Batch batch = manifest_batch(manifest, {.targets = {target}});
  check_outputs_are_separate(batch.sources, {output});

  std::string rules;
  uint64_t total = 0;
  size_t changed = 0;
  size_t resized = 0;
  const std::vector<FittedTexture> fitted = fit(batch, budget, memory_budget(arguments));
  for (const FittedTexture& texture : fitted) {
    const std::vector<Option>& options = texture.choice.options;
    total += texture.choice.bytes;
    changed += options.empty() ? 0 : 1;
    resized += std::any_of(options.begin(), options.end(),
                           [](const Option& o) { return o.name == "max-size" || o.name == "resize"; })
                   ? 1
                   : 0;
    if (!options.empty()) rules += rule_for(texture, target);
  }
  const std::string finding = fmt::format("{} of {} {}", describe_size(total), describe_size(budget.bytes),
                                          budget.is_download ? "to download" : "of GPU memory");
  const std::string result = fmt::format("{}\n{} {}.\n{}\n{}\n", moved(text, manifest, output), begin_mark(target),
                                         finding, rules, end_mark(target));
  parse_manifest(result, output);  // Rules that are written inline cannot be added to.
  write_file(output, as_bytes(result));
  if (arguments.flag("json")) {
    print(json_line({{"output", output},
                     {"target", target},
                     {"budget", budget.bytes},
                     {"bytes", total},
                     {"textures", fitted.size()},
                     {"changed", changed},
                     {"resized", resized}}));
  }
  fmt::print(stderr, "Wrote {}: {}. {} of {} textures change, {} of them in size. {:.2f} s\n", output, finding, changed,
             fitted.size(), resized, stopwatch.seconds());
  return ExitStatus::Done;
}

}  // namespace

Command fit_command() {
  return {
      .name = "fit",
      .summary = "Write a manifest again with the rules that fit a target into a budget",
      .inputs = "MANIFEST.toml",
      .min_inputs = 1,
      .max_inputs = 1,
      .options = {{"output", 'o', "NEW.toml", "The manifest to write. It may be the same one"},
                  {"target", 0, "NAME", "The target to fit"},
                  {"gpu-memory", 0, "SIZE", "The budget for the textures as the GPU holds them, such as 40M"},
                  {"download", 0, "SIZE", "The budget for the files, each under zstd 19 unless it is supercompressed"},
                  kJsonOption,
                  kThreadsOption,
                  kMemoryOption},
      .examples = {"texbake fit texbake.toml --target android --gpu-memory 40M -o fitted.toml"},
      .run = run,
      .spelling = as_key,
  };
}

}  // namespace texbake::cli
