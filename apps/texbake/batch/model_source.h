#pragma once

// A glTF model as the source of a batch: the files that it reads, and the job for each of its textures.

#include "batch/batch.h"
#include "texbake/formats/gltf.h"

namespace texbake::cli {

bool has_model_extension(const std::string& path);

/// Those of a recipe that hold for all the images of a model.
std::vector<OptionSpec> model_options();
/// Those that a rule may set for some images. The model itself decides the rest.
std::vector<OptionSpec> image_rule_options();
/// False for an option that a manifest can only have meant for its other sources.
bool applies_to_models(const Option& option);

/// One texture to be made for a model.
struct ImageJob {
  size_t image = 0;
  const gltf::ImageUse* use = nullptr;
  BatchJob job;
};

class ModelSource {
 public:
  /// Reads the model and all that it links to. Errors name the model.
  explicit ModelSource(const BatchJob& job);

  const gltf::Model& model() const { return model_; }
  /// The model's file and those that it links to, and their size together.
  const std::vector<std::string>& files() const { return files_; }
  uint64_t bytes() const { return bytes_; }

  /// Such as "image 2 (paint)".
  std::string name_of(size_t image) const;
  /// In the order of the images and their uses, without those that a rule skips.
  std::vector<ImageJob> image_jobs() const;
  /// The rules that match no image.
  std::vector<std::string> idle_rules() const;

  /// With their paths as names. The model comes last.
  std::vector<gltf::ModelFile> outputs(const gltf::Replacements& replacements) const;

 private:
  Buffer read(const std::string& path);
  Buffer read_link(const std::string& link);
  std::optional<BatchJob> job_for(size_t image, const gltf::ImageUse& use) const;

  BatchJob job_;
  std::vector<std::string> files_;
  uint64_t bytes_ = 0;
  gltf::Model model_;
};

}  // namespace texbake::cli
