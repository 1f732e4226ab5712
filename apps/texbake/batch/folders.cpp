#include "batch/folders.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "batch/image_tree.h"
#include "files.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool goes_to_a_folder(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  if (output.ends_with('/') || is_folder(output) ||
      std::any_of(arguments.inputs.begin(), arguments.inputs.end(), is_folder))
    return true;
  return arguments.inputs.size() > 1 && !takes_several_inputs(arguments.recipe());
}

std::vector<Placed> recipe_options_among(const Arguments& arguments) {
  std::vector<Placed> options;
  options.reserve(arguments.implied.size() + arguments.options.size());
  for (const Option& option : arguments.implied) options.push_back({option});
  Recipe scratch;
  for (const Option& option : arguments.options) {
    if (set_option(scratch, option)) options.push_back({option, "the command line"});
  }
  return options;
}

bool is_texture_extension(const std::string& extension) {
  return std::any_of(all_containers().begin(), all_containers().end(),
                     [&](const Container& container) { return container.extension == extension; });
}

void check_is_no_texture_name(const std::string& output) {
  const bool looks_like_file = output == kStandardStream || is_texture_extension(extension_of(output));
  if (!looks_like_file || is_folder(output)) return;
  throw UsageError(
      fmt::format("{}: several images need a folder as their output; to put them in one texture, name them all and add "
                  "--cube, --array or --volume",
                  output));
}

}  // namespace

bool is_folder_bake(const Arguments& arguments) {
  const auto is_given = [&](const char* option) { return arguments.value(option).has_value(); };
  constexpr std::array kBatchOptions = {"cache", "shard", "report", "html", "dry-run"};
  return goes_to_a_folder(arguments) || std::any_of(kBatchOptions.begin(), kBatchOptions.end(), is_given);
}

Arguments with_implied_format(Arguments arguments) {
  const std::string output = arguments.required("output");
  const bool to_folder = goes_to_a_folder(arguments);
  if (to_folder) check_is_no_texture_name(output);
  const Recipe given = arguments.recipe();
  if (given.format) return arguments;
  if (!to_folder && is_texture_extension(extension_of(output))) {
    arguments.implied.push_back({"format", extension_of(output)});
  } else if (given.target == nullptr) {
    throw UsageError(output + (to_folder ? ": a folder does not say which container to write; add -f or --target"
                                         : ": the name does not say which container to write; add -f, or use an "
                                           "extension such as .dds, .ktx or .pvr"));
  }
  return arguments;
}

Batch folder_batch(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  const Recipe recipe = arguments.recipe();
  check_recipe(recipe, all_headers());
  const BatchJob model = {.job = {arguments.inputs, output, recipe},
                          .target = recipe.target != nullptr ? std::string(recipe.target->name) : "",
                          .options = recipe_options_among(arguments),
                          .place = "the command line"};
  if (!goes_to_a_folder(arguments))
    return {{model.job.subject()}, [model](size_t /*source*/) { return std::vector{model}; }};
  if (arguments.inputs.empty()) throw UsageError("there is no input; name images or a folder");

  Batch batch;
  std::vector<std::string> mirrored;
  for (const std::string& input : arguments.inputs) {
    const bool is_tree = is_folder(input);
    const std::vector<std::string> names =
        is_tree ? list_images(input, {output}, &batch.dependencies) : std::vector{fs::path(input).filename().string()};
    if (names.empty()) complain(input + ": there are no images in this folder");
    for (const std::string& name : names) {
      batch.sources.push_back(is_tree ? (fs::path(input) / name).generic_string() : input);
      mirrored.push_back(name);
    }
  }
  batch.jobs_of = [model, mirrored, sources = batch.sources](size_t source) {
    std::vector jobs = {model};
    Job& job = jobs.front().job;
    job.inputs = {sources[source]};
    job.output = (fs::path(job.output) / mirrored[source])
                     .replace_extension(extension_for(job.recipe, all_headers()))
                     .generic_string();
    return jobs;
  };
  return batch;
}

}  // namespace texbake::cli
