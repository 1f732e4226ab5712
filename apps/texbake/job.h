#pragma once

// One texture's way from decoded images to a finished file.

#include <optional>
#include <string>
#include <vector>

#include "output_choice.h"

namespace texbake::cli {

struct Job {
  std::vector<std::string> inputs;
  std::string output;
  /// From checked_settings.
  Settings settings;
  /// Measure the error even where no gate needs it.
  bool measure = false;

  /// The file that messages name.
  const std::string& subject() const { return inputs.empty() ? output : inputs.front(); }
};

struct Baked {
  const Container& container;
  Prepared prepared;
  Texture texture;
  std::optional<double> psnr;
};

/// Encodes in memory. Throws GateError if the result fails a gate.
Baked bake_job(const Job& job, const Source& source, bool show_progress);

/// Returns the file's size.
size_t write_output(const Job& job, const Baked& baked);

}  // namespace texbake::cli
