#include "batch/folders.h"
#include "batch/manifest.h"
#include "batch/model_source.h"
#include "batch/run.h"
#include "commands/commands.h"

namespace texbake::cli {
namespace {

void check_encoders(const std::vector<Placed>& options) {
  for (const auto& [option, place] : options) {
    if (option.name != "encoder" || option.value == kUnset || applies_to_models(option)) continue;
    throw UsageError(Code::OptionsConflict, phrase("{}: glTF cannot hold {}", place, option.value),
                     phrase("use {} or etc1s", Option{"encoder", "uastc"}));
  }
}

ExitStatus run(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  if (!has_model_extension(output))
    throw UsageError(output + ": the name does not say which form to write; end it in .glb or .gltf");
  BatchJob job = {.job = {arguments.inputs, output, arguments.recipe()},
                  .options = recipe_options_among(arguments),
                  .place = std::string(kCommandLine),
                  .model = ModelOptions{arguments.flag("keep-originals"), arguments.flag("allow-outside")}};
  check_recipe(job.job.recipe);
  check_encoders(job.options);
  Batch batch = {.sources = arguments.inputs};
  if (const std::optional<std::string> file = arguments.value("rules")) {
    job.model->rules = read_image_rules(*file, image_rule_options());
    for (const ImageRule& rule : job.model->rules) check_encoders(rule.options);
    batch.dependencies = {*file};
  }
  batch.jobs_of = [job](size_t /*source*/) { return std::vector{job}; };
  return run_batch(batch, arguments);
}

std::vector<OptionSpec> option_specs() {
  std::vector<OptionSpec> specs = {
      {"output", 'o', "MODEL", "The .glb or .gltf file to write"},
      {"keep-originals", 0, "", "Keep the old images, for viewers without KHR_texture_basisu"},
      {"rules", 0, "FILE.toml", "Options for single images, chosen by name or slot"},
      {"allow-outside", 0, "", "Follow links that leave the model's folder"}};
  for (OptionSpec spec : model_options()) {
    if (spec.name == "encoder") spec.help = "uastc or etc1s for every image. Default: by what each is for";
    if (spec.name == "budget") spec.help = "low (default): etc1s for colour where it will do. high: all uastc";
    spec.group = "Encoding";
    specs.push_back(spec);
  }
  for (const OptionSpec& spec : run_specs()) {
    if (spec.name != "shard") specs.push_back(spec);
  }
  return specs;
}

}  // namespace

Command gltf_command() {
  return {
      .name = "gltf",
      .summary = "Compress the textures of a glTF model, and change nothing else",
      .inputs = "MODEL",
      .min_inputs = 1,
      .max_inputs = 1,
      .options = option_specs(),
      .examples = {"texbake gltf model.glb -o small.glb",
                   "texbake gltf model.glb -o web/model.gltf --max-size 1024 --html report.html"},
      .run = run,
  };
}

}  // namespace texbake::cli
