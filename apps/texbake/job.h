#pragma once

// One recipe, with the files that it reads and writes.

#include <optional>
#include <string>
#include <vector>

#include "inputs.h"
#include "status.h"
#include "texbake/bake.h"

namespace texbake::cli {

struct Job {
  std::vector<std::string> inputs;
  std::string output;
  Recipe recipe;
  /// How its options were written, and so how messages name them.
  Spelling spelling = as_flag;
  /// Measure the error even where no gate needs it.
  bool measure = false;
  /// With --rdo, find what zstd makes of the blocks, which can take longer than encoding them.
  bool wants_zstd_size = false;
  /// The model that holds the input, if that is no file of its own.
  std::string model;

  /// The inputs, and the files that the recipe names.
  std::vector<std::string> dependencies() const;
  /// The file that messages name.
  std::string subject() const;
  /// The output and, if there may be one, its alpha file.
  std::vector<std::string> possible_outputs() const;
};

/// Takes jobs to the library's baker. Those that share their inputs share the work on them. Errors name the file.
class JobBaker {
 public:
  InputFiles& files() { return files_; }

  Baked bake(const Job& job, const BakeOptions& options);

  Plan plan(const Job& job);
  /// Takes the plan that was made last, or one of its candidates.
  Baked bake(const Job& job, const Plan& plan, const BakeOptions& options);

  IrradianceHarmonics irradiance(const Job& job);

 private:
  Baker& baker_for(const Job& job);

  InputFiles files_;
  std::optional<Baker> baker_;
  std::vector<std::string> inputs_;
  std::vector<std::string> named_;
};

/// For a job whose texture has no alpha file this time: removes the one that an earlier bake left, if it bears the mark
/// of one or `is_ours` knows it. Returns a warning if a file of that name stays.
std::optional<Diagnostic> remove_stale_alpha_file(const Job& job,
                                                  const std::function<bool(Bytes content)>& is_ours = {});

}  // namespace texbake::cli
