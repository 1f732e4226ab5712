#include <fmt/ranges.h>

#include <filesystem>
#include <mutex>

#include "batch/run.h"
#include "batch/schedule.h"
#include "commands/commands.h"
#include "files.h"
#include "init/starter.h"
#include "progress_bar.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

SurveyedTree survey(const std::string& folder, const std::vector<std::string>& names, uint64_t memory_budget) {
  SurveyedTree tree;
  std::vector<WorkItem> items;
  const auto path_of = [&](size_t i) { return (fs::path(folder) / names[i]).generic_string(); };
  for (size_t i = 0; i < names.size(); ++i) {
    tree.images.push_back({names[i]});
    // Textures and models say themselves what they hold.
    if (has_kind(image_kinds(), names[i])) items.push_back(item_to_read(i, path_of(i)));
  }
  sort_costliest_first(items);
  ProgressBar bar(items.size());
  std::mutex mutex;
  run_within_budget(items, memory_budget, [&](const WorkItem& item) {
    try {
      InputFiles files;
      tree.images[item.source] = traits_of(files.input(path_of(item.source)).picture().whole(), names[item.source]);
    } catch (const Error& error) {
      const std::scoped_lock lock(mutex);
      tree.failures[item.source] = error.what();
    }
    bar.advance(1);
  });
  return tree;
}

std::string kinds_found(const Listing& listing) {
  KindCounts taken;
  for (const std::string& name : listing.names) ++taken[extension_of(name)];
  std::string text = "Found " + describe_kinds(taken) + '.';
  if (!listing.passed_over.empty()) text += " Passed over " + describe_kinds(listing.passed_over) + '.';
  return text;
}

std::string sources_line(const Kinds& kinds, const Listing& listing, bool were_given) {
  const std::string others = readable_kinds(listing.passed_over);
  if (were_given) return fmt::format("sources = \"{}\"\n", fmt::join(kinds, ","));
  return others.empty()
             ? ""
             : fmt::format("# sources = \"{},{}\"  # would take in the others\n", fmt::join(kinds, ","), others);
}

std::string comment(const std::string& text) { return "# " + printable(text) + '\n'; }

ExitStatus run(const Arguments& arguments) {
  const std::string folder = arguments.inputs.empty() ? "." : arguments.inputs.front();
  const std::string output = arguments.value("output").value_or("texbake.toml");
  if (output != kStandardStream && fs::exists(output))
    throw Error(output + ": it exists already; remove it, or choose another name with -o");
  const fs::path home = fs::absolute(output).parent_path();
  const std::optional<std::string> given = arguments.value("sources");
  const Kinds kinds = given ? parse_kinds(*given) : default_kinds();
  const Listing listing = list_sources(folder, kinds, {(home / "baked").generic_string()});
  check_found_something(listing, folder);
  const Starter starter = starter_for(survey(folder, listing.names, memory_budget(arguments)));

  std::string manifest = fmt::format(
      "# Keys are texbake's long options. Later rules win over earlier ones, which win over targets and defaults.\n{}"
      "source = {}\n{}output = \"baked/{{target}}\"\n\n[defaults]\nmipmaps = true\n\n"
      "# The other targets are android, android-legacy, ios, ios-legacy and universal.\n"
      "[target.desktop]\nfallback = \"rgba8\"  # for sizes that Direct3D cannot have compressed\n{}",
      comment(kinds_found(listing)), json_string(fs::proximate(folder, home).generic_string()),
      sources_line(kinds, listing, given.has_value()), starter.rules);
  if (!starter.doubts.empty()) manifest += "\n# Please check:\n";
  for (const std::string& doubt : starter.doubts) manifest += comment(doubt);
  write_file(output, as_bytes(manifest));

  std::string report = kinds_found(listing) + '\n';
  for (const std::string& finding : starter.findings) report += fmt::format("  {}\n", finding);
  if (!starter.doubts.empty()) report += "Please check:\n";
  for (const std::string& doubt : starter.doubts) report += fmt::format("  {}\n", doubt);
  fmt::print(stderr, "{}Wrote {}. See what it would do with 'texbake batch {} --dry-run'.\n", report, output, output);
  return ExitStatus::Done;
}

}  // namespace

Command init_command() {
  return {
      .name = "init",
      .summary = "Write a starter manifest from the pixels and names of a folder's images",
      .inputs = "[FOLDER]",
      .max_inputs = 1,
      .options = {{"output", 'o', "FILE", "The manifest to write. Default: texbake.toml"},
                  kSourcesOption,
                  kThreadsOption,
                  kMemoryOption},
      .examples = {"texbake init art -o starter.toml"},
      .run = run,
  };
}

}  // namespace texbake::cli
