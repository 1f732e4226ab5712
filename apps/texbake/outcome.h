#pragma once

// What became of a job, for people and for scripts.

#include <optional>
#include <string>
#include <vector>

#include "describe.h"
#include "job.h"

namespace texbake::cli {

/// The level by which the size of a download is stated.
inline constexpr int kDownloadZstdLevel = 19;

struct Warning {
  std::string code;
  std::string text;
  /// The option that had no effect, if that is what it is about.
  std::string unused_option;
};

struct Outcome {
  enum class Kind : uint8_t { Planned, Encoded, Cached };
  /// A model has an outcome for each of its images, and one for its files.
  enum class Scope : uint8_t { Texture, ModelImage, Model };

  Kind kind = Kind::Encoded;
  ExitStatus status = ExitStatus::Done;
  /// Empty if the job failed before it had a plan.
  Description description;
  std::vector<Warning> warnings;
  std::optional<Message> failure;
  size_t bytes = 0;
  double seconds = 0;
  Scope scope = Scope::Texture;

  /// The description and the size, for people.
  std::string text() const;
  uint64_t gpu_bytes() const;
  void warn(const Job& job, const Diagnostic& warning);
};

/// What a plan's files hold, with what was measured of them.
Outcome outcome_of(const Job& job, const Plan& plan, const Description& measurements = {});
/// The same, or the gate's failure.
Outcome outcome_of(const Job& job, const Baked& baked, const Description& measurements);
Outcome outcome_of(const Job& job, const std::exception& error);

/// Whether the blocks are shaped for a compressor that comes later, so that their size under zstd is of interest.
bool has_zstd_size(const Plan& plan);
/// The error and the size under zstd, where the job asks for them.
Description measurements_of(const Job& job, const Baked& baked);
/// The most that this adds to Plan::peak_memory.
uint64_t memory_to_measure(const Plan& plan);

Json report_line(const Job& job, std::string_view target, const Outcome& outcome);

/// For people, with a newline.
std::string summary_line(const Job& job, const Outcome& outcome);

}  // namespace texbake::cli
