#include "job.h"

#include <filesystem>

#include "files.h"
#include "texbake/formats/bake_files.h"

namespace texbake::cli {
namespace {

bool bears_alpha_mark(Bytes file) try { return is_automatic_alpha_file(read_texture(file)); } catch (const Error&) {
  return false;
}

}  // namespace

std::vector<std::string> Job::dependencies() const {
  std::vector<std::string> files = inputs;
  for (std::string& name : named_inputs(recipe)) files.push_back(std::move(name));
  return files;
}

std::string Job::subject() const {
  const std::vector<std::string> files = dependencies();
  return files.empty() ? output : files.front();
}

std::vector<std::string> Job::possible_outputs() const {
  if (!may_have_alpha_file(recipe)) return {output};
  if (output == kStandardStream) return {output, output};
  std::filesystem::path alpha = output;
  alpha.replace_filename(alpha.stem().concat(kAlphaFileSuffix).concat(alpha.extension().native()));
  return {output, alpha.string()};
}

Baker& JobBaker::baker_for(const Job& job) {
  if (!baker_ || inputs_ != job.inputs || named_ != named_inputs(job.recipe) ||
      !files_.serves(job.inputs, read_options_of(job.recipe))) {
    baker_.reset();
    inputs_ = job.inputs;
    named_ = named_inputs(job.recipe);
    baker_.emplace(files_.gather(job.inputs, job.recipe), all_headers());
  }
  return *baker_;
}

Baked JobBaker::bake(const Job& job, const BakeOptions& options) {
  Baker& baker = baker_for(job);
  return about(job.subject(), [&] { return baker.bake(job.recipe, options); });
}

Plan JobBaker::plan(const Job& job) {
  Baker& baker = baker_for(job);
  return about(job.subject(), [&] { return baker.plan(job.recipe); });
}

Baked JobBaker::bake(const Job& job, const Plan& plan, const BakeOptions& options) {
  return about(job.subject(), [&] { return baker_.value().bake(plan, options); });
}

IrradianceHarmonics JobBaker::irradiance(const Job& job) {
  Baker& baker = baker_for(job);
  return about(job.subject(), [&] { return baker.irradiance(job.recipe); });
}

std::optional<Diagnostic> remove_stale_alpha_file(const Job& job, const std::function<bool(Bytes)>& is_ours) {
  if (!may_have_alpha_file(job.recipe)) return std::nullopt;
  const std::string path = job.possible_outputs().back();
  const std::optional<Buffer> file = try_read_file(path);
  if (!file) return std::nullopt;
  if (bears_alpha_mark(file->bytes()) || (is_ours && is_ours(file->bytes()))) {
    remove_file(path);
    return std::nullopt;
  }
  return Diagnostic{Code::StaleFile, phrase("the texture needs no alpha file, yet {} lies beside it", path),
                    "remove that if an earlier bake left it"};
}

}  // namespace texbake::cli
