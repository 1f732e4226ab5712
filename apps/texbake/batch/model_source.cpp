#include "batch/model_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "batch/glob.h"
#include "describe.h"
#include "files.h"
#include "platform.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

std::vector<OptionSpec> options_named(std::initializer_list<std::string_view> names) {
  std::vector<OptionSpec> specs = recipe_options();
  std::erase_if(specs, [&](const OptionSpec& spec) { return std::count(names.begin(), names.end(), spec.name) == 0; });
  return specs;
}

bool is_for_normals_only(const Option& option) { return option.name == "max-angle" || option.name == "flip-green"; }

bool matches(const ImageRule& rule, const gltf::ModelImage& image, const gltf::ImageUse& use) {
  const auto matches_image = [&](const std::string& pattern) {
    return match_glob(pattern, image.name) || match_glob(pattern, image.path);
  };
  const bool has_slot =
      std::find_first_of(use.slots.begin(), use.slots.end(), rule.slots.begin(), rule.slots.end()) != use.slots.end();
  return (rule.slots.empty() || has_slot) &&
         (rule.patterns.empty() || std::any_of(rule.patterns.begin(), rule.patterns.end(), matches_image));
}

/// By its name, or through a link in the file system.
bool leads_outside(const fs::path& file, const fs::path& folder) {
  const auto is_below = [](const std::string& path, const std::string& above) {
    return path.starts_with(above.ends_with('/') ? above : above + '/');
  };
  const auto spelt_out = [](const fs::path& path) { return fs::absolute(path).lexically_normal().generic_string(); };
  if (!is_below(spelt_out(file), spelt_out(folder))) return true;
  const std::string real = real_path(file);
  return !real.empty() && !is_below(real, real_path(folder));
}

}  // namespace

bool has_model_extension(const std::string& path) {
  const std::string extension = extension_of(path);
  return extension == "glb" || extension == "gltf";
}

std::vector<OptionSpec> model_options() {
  return options_named({"encoder", "quality", "rdo", "zstd", "budget", "max-size", "min-psnr"});
}

std::vector<OptionSpec> image_rule_options() {
  return joined(model_options(),
                options_named({"mipmaps", "filter", "channel-weighting", "alpha-cutoff", "flip-green", "max-angle"}));
}

bool applies_to_models(const Option& option) {
  if (option.name == "encoder") {
    const Codec* codec = find_codec(option.value);
    return codec != nullptr && codec->family == Family::Basis;
  }
  static const std::vector<OptionSpec> specs = model_options();
  return std::any_of(specs.begin(), specs.end(), [&](const OptionSpec& spec) { return spec.name == option.name; });
}

ModelSource::ModelSource(const BatchJob& job)
    : job_(job), model_([&] {
        const Buffer file = read(job.job.subject());
        return about(job.job.subject(),
                     [&] { return gltf::Model(file, [&](const std::string& link) { return read_link(link); }); });
      }()) {}

Buffer ModelSource::read(const std::string& path) {
  Buffer content = read_file(path);
  files_.push_back(path);
  bytes_ += content.size();
  return content;
}

/// A model from elsewhere must not be able to copy the user's other files into the result.
Buffer ModelSource::read_link(const std::string& link) {
  const fs::path parent = fs::path(job_.job.subject()).parent_path();
  const fs::path folder = parent.empty() ? "." : parent;
  const std::string path = (folder / link).generic_string();
  if (!job_.model->allows_outside && leads_outside(path, folder)) {
    throw Error(Code::OutsideFolder, phrase("{} leads out of the model's folder", printable(link)),
                phrase("move it there, or add {} if you trust the model", Option{"allow-outside", "true"}));
  }
  // Reading a device or a pipe might never end.
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored))
    throw Error(Code::CannotRead, phrase("there is no file {}", printable(path)), "put it there, or mend the link");
  return read(path);
}

std::string ModelSource::name_of(size_t image) const {
  const gltf::ModelImage& listed = model_.images()[image];
  const std::string name = printable(listed.name.empty() ? listed.path : listed.name);
  return fmt::format("image {}{}", image, name.empty() ? "" : " (" + name + ')');
}

std::optional<BatchJob> ModelSource::job_for(size_t image, const gltf::ImageUse& use) const {
  const gltf::ModelImage& listed = model_.images()[image];
  std::vector<Placed> given = job_.options;
  std::erase_if(given, [](const Placed& placed) { return !applies_to_models(placed.option); });
  bool skip = false;
  for (const ImageRule& rule : job_.model->rules) {
    if (!matches(rule, listed, use)) continue;
    skip = rule.skip.value_or(skip);
    for (const Placed& placed : rule.options) {
      if (use.role == Role::Normal || !is_for_normals_only(placed.option)) add_or_unset(given, placed);
    }
  }
  if (skip) return std::nullopt;
  BatchJob job = {.job = job_.job, .target = job_.target, .place = job_.place};
  for (Option& implied : gltf::options_for(listed, use, recipe_of(given))) job.options.push_back({std::move(implied)});
  job.options.insert(job.options.end(), given.begin(), given.end());
  job.job.recipe = recipe_of(job.options);
  job.job.inputs = {job_.job.subject() + ": " + name_of(image)};
  job.job.model = job_.job.subject();
  // The files are supercompressed, so they are the download.
  job.job.wants_zstd_size = false;
  return job;
}

std::vector<ImageJob> ModelSource::image_jobs() const {
  std::vector<ImageJob> jobs;
  for (size_t image = 0; image < model_.images().size(); ++image) {
    const size_t earlier = jobs.size();
    const std::vector<gltf::ImageUse>& uses = model_.images()[image].uses;
    for (const gltf::ImageUse& use : uses) {
      if (std::optional<BatchJob> job = job_for(image, use)) jobs.push_back({image, &use, std::move(*job)});
    }
    // An image is replaced in all its uses or in none.
    if (jobs.size() - earlier < uses.size()) jobs.resize(earlier);
  }
  return jobs;
}

std::vector<std::string> ModelSource::idle_rules() const {
  std::vector<std::string> places;
  for (const ImageRule& rule : job_.model->rules) {
    const auto is_matched = [&](const gltf::ModelImage& image) {
      return std::any_of(image.uses.begin(), image.uses.end(),
                         [&](const gltf::ImageUse& use) { return matches(rule, image, use); });
    };
    if (std::none_of(model_.images().begin(), model_.images().end(), is_matched)) places.push_back(rule.place);
  }
  return places;
}

std::vector<gltf::ModelFile> ModelSource::outputs(const gltf::Replacements& replacements) const {
  const fs::path output = job_.job.output;
  const gltf::ModelForm form = {.is_binary = extension_of(job_.job.output) == "glb",
                                .stem = output.stem().generic_string(),
                                .keeps_originals = job_.model->keeps_originals};
  std::vector<gltf::ModelFile> files = about(job_.job.subject(), [&] { return model_.write(replacements, form); });
  for (gltf::ModelFile& file : files) file.name = (output.parent_path() / file.name).generic_string();
  files.back().name = job_.job.output;
  return files;
}

}  // namespace texbake::cli
