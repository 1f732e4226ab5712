#include "batch/folders.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "batch/like.h"
#include "batch/model_source.h"
#include "files.h"
#include "texbake/threads.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

bool is_texture_extension(const std::string& extension) {
  return std::any_of(all_containers().begin(), all_containers().end(),
                     [&](const Container& container) { return container.extension == extension; });
}

bool goes_to_a_folder(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  if (!fs::path(output).has_filename() || is_folder(output) ||
      std::any_of(arguments.inputs.begin(), arguments.inputs.end(), is_folder))
    return true;
  const std::optional<std::string> like = arguments.value("like");
  const bool follows_one_texture = like && !is_folder(*like) && is_texture_extension(extension_of(output));
  return arguments.inputs.size() > 1 && !takes_several_inputs(arguments.recipe()) && !follows_one_texture;
}

void check_is_no_texture_name(const std::string& output) {
  const bool looks_like_file = output == kStandardStream || is_texture_extension(extension_of(output));
  if (!looks_like_file || is_folder(output)) return;
  throw UsageError(
      fmt::format("{}: several images need a folder as their output; to put them in one texture, name them all and add "
                  "--cube, --array or --volume",
                  output));
}

BatchJob job_of(const Arguments& arguments) {
  const Recipe recipe = arguments.recipe();
  return {.job = {arguments.inputs, arguments.required("output"), recipe},
          .target = recipe.target != nullptr ? std::string(recipe.target->name) : "",
          .options = recipe_options_among(arguments),
          .place = std::string(kCommandLine)};
}

/// What sets one file of a folder apart from the others.
struct FolderEntry {
  std::vector<std::string> inputs;
  /// Below the output folder.
  std::string name;
  std::vector<Option> implied;
  std::optional<Diagnostic> refusal;
};

/// Returns the textures that were followed.
std::vector<std::string> follow_originals(const Arguments& arguments, std::vector<FolderEntry>& entries) {
  const Originals originals(arguments.required("like"));
  const Recipe request = arguments.recipe();
  std::vector<std::string> paths(entries.size());
  parallel_for(entries.size(), [&](size_t i) {
    FolderEntry& entry = entries[i];
    try {
      Likeness likeness = originals.likeness_for(entry.inputs.front(), entry.name, request);
      entry.name = likeness.name;
      entry.implied = std::move(likeness.options);
      if (!likeness.surfaces.empty()) entry.inputs = std::move(likeness.surfaces);
      paths[i] = likeness.path;
    } catch (const Error& error) {
      entry.refusal = error.diagnostic();
    }
  });
  std::erase(paths, "");
  return paths;
}

/// With no word on the matter, a texture stays in its container.
void keep_containers(const std::string& output, std::vector<FolderEntry>& entries) {
  for (FolderEntry& entry : entries) {
    if (!has_kind(texture_kinds(), entry.name))
      throw UsageError(output + ": a folder does not say which container to write; add -f or --target");
    entry.implied = {{"format", extension_of(entry.name)}};
  }
}

BatchJob job_of(BatchJob job, const FolderEntry& entry) {
  job.job.inputs = entry.inputs;
  job.refusal = entry.refusal;
  auto before_given = job.options.begin();
  for (const Option& option : entry.implied) before_given = job.options.insert(before_given, {option}) + 1;
  if (!entry.implied.empty()) job.job.recipe = recipe_of(job.options);
  fs::path output = fs::path(job.job.output) / entry.name;
  if (!job.refusal) {
    const Recipe& recipe = job.job.recipe;
    if (!entry.implied.empty()) about(job.job.subject(), [&] { check_recipe(recipe, all_headers()); });
    // A name that comes from a texture keeps its letter case, which a game may depend on.
    const std::string_view extension = extension_for(recipe, all_headers());
    if (entry.implied.empty() || extension_of(entry.name) != extension) output.replace_extension(extension);
  }
  job.job.output = output.generic_string();
  return job;
}

}  // namespace

std::vector<Placed> recipe_options_among(const Arguments& arguments) {
  std::vector<Placed> options;
  options.reserve(arguments.implied.size() + arguments.options.size());
  for (const Option& option : arguments.implied) options.push_back({option});
  Recipe scratch;
  for (const Option& option : arguments.options) {
    if (set_option(scratch, option)) options.push_back({option, std::string(kCommandLine)});
  }
  return options;
}

bool is_folder_bake(const Arguments& arguments) {
  const auto is_given = [&](const char* option) { return arguments.value(option).has_value(); };
  constexpr std::array kBatchOptions = {"cache", "shard", "report", "html", "dry-run"};
  return goes_to_a_folder(arguments) || std::any_of(kBatchOptions.begin(), kBatchOptions.end(), is_given);
}

Arguments with_implied_options(Arguments arguments) {
  const std::string output = arguments.required("output");
  if (goes_to_a_folder(arguments)) {
    check_is_no_texture_name(output);
    return arguments;
  }
  const bool names_format = arguments.recipe().format.has_value();
  if (const std::optional<std::string> like = arguments.value("like"); like && !arguments.inputs.empty()) {
    const std::string& image = arguments.inputs.front();
    const Likeness likeness =
        Originals(*like).likeness_for(image, fs::path(image).filename().generic_string(), arguments.recipe());
    arguments.implied.insert(arguments.implied.begin(), likeness.options.begin(), likeness.options.end());
    if (extension_of(likeness.path) == extension_of(output) || !is_texture_extension(extension_of(output)))
      return arguments;
  }
  if (names_format) return arguments;
  if (is_texture_extension(extension_of(output))) {
    arguments.implied.push_back({"format", extension_of(output)});
  } else if (arguments.recipe().target == nullptr) {
    throw UsageError(output +
                     ": the name does not say which container to write; add -f, or use an extension such as "
                     ".dds, .ktx or .pvr");
  }
  return arguments;
}

Batch folder_batch(const Arguments& arguments) {
  const BatchJob common = job_of(arguments);
  const Recipe& recipe = common.job.recipe;
  const std::string& output = common.job.output;
  const bool names_container = recipe.format || recipe.target != nullptr;
  if (names_container) check_recipe(recipe, all_headers());
  if (!goes_to_a_folder(arguments))
    return {.sources = {common.job.subject()}, .jobs_of = [common](size_t /*source*/) { return std::vector{common}; }};
  if (arguments.inputs.empty()) throw UsageError("there is no input; name images or a folder");

  const std::optional<std::string> kinds = arguments.value("sources");
  const Mirror mirror = mirror_of(arguments.inputs, kinds ? parse_kinds(*kinds) : default_kinds(), output);
  Batch batch = {
      .sources = mirror.paths, .passed_over = mirror.listing.passed_over, .dependencies = mirror.listing.folders};
  std::vector<FolderEntry> entries;
  for (size_t i = 0; i < mirror.paths.size(); ++i) {
    if (has_model_extension(mirror.paths[i]))
      throw UsageError(mirror.paths[i] + ": this is a model; use 'texbake gltf', or a manifest for many");
    entries.push_back({{mirror.paths[i]}, mirror.listing.names[i]});
  }
  if (arguments.value("like")) {
    // Whoever writes into the folder of originals means to replace them.
    const std::vector<std::string> originals = follow_originals(arguments, entries);
    std::error_code ignored;
    if (!fs::equivalent(arguments.required("like"), output, ignored))
      batch.dependencies.insert(batch.dependencies.end(), originals.begin(), originals.end());
  } else if (!names_container) {
    keep_containers(output, entries);
  }
  batch.jobs_of = [common, entries](size_t source) { return std::vector{job_of(common, entries[source])}; };
  return batch;
}

}  // namespace texbake::cli
