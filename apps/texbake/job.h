#pragma once

// One output's way from input files to a finished texture.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "inputs.h"
#include "output_choice.h"
#include "record.h"
#include "texbake/normals.h"

namespace texbake::cli {

struct Job {
  std::vector<std::string> inputs;
  std::string output;
  /// From checked_settings.
  Settings settings;
  /// Measure the error even where no gate needs it.
  bool measure = false;

  /// The inputs, and the files that the settings name.
  std::vector<std::string> dependencies() const;
  /// The file that messages name.
  std::string subject() const;
  /// The output and, if there may be one, its alpha file.
  std::vector<std::string> possible_outputs() const;
};

/// One file of a job.
struct Part {
  const Container* container;
  Texture texture;
  /// What was encoded. Empty if the blocks were copied.
  std::optional<Prepared> prepared;
};

struct Baked {
  /// In the order of Job::possible_outputs.
  std::vector<Part> parts;
  std::optional<double> psnr;
  std::optional<AngularError> angles;
  /// With --rdo, what zstd makes of the blocks.
  std::optional<uint64_t> zstd_bytes;
  std::vector<std::string> warnings;
  /// Why the result must not be written, if it fails a gate.
  std::optional<std::string> gate_failure;

  /// For a report.
  Record facts() const;
  /// For a summary line, such as "dds bc1 512x512, 10 levels, PSNR 36.20 dB".
  std::string summary() const;
};

/// Turns one part's pixels into blocks.
using Encoder = std::function<Texture(const Prepared&, size_t part)>;

/// Bakes jobs in memory. Jobs that share an input share its decoding and, where they can, its filtering.
class Baker {
 public:
  InputFiles& files() { return files_; }

  Baked bake(const Job& job, const Encoder& encoder);

 private:
  Baked bake_source(const Job& job, const Settings& settings, const Source& source, const Encoder& encoder);
  Prepared prepare_once(const Job& job, const Source& source, const Plan& plan);

  InputFiles files_;
  std::vector<std::pair<std::vector<std::string>, Prepared>> prepared_;
};

}  // namespace texbake::cli
