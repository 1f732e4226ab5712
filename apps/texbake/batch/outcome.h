#pragma once

#include <string>

#include "job.h"

namespace texbake::cli {

/// What became of one job.
struct Outcome {
  ExitStatus status = ExitStatus::Done;
  bool cached = false;
  /// From Baked. Empty if it did not get that far.
  Record facts;
  std::string summary;
  std::string error;
  size_t bytes = 0;
  double seconds = 0;
};

Record report_line(const Job& job, std::string_view target, const Outcome& outcome);

/// For people, with a newline.
std::string summary_line(const Job& job, const Outcome& outcome);

}  // namespace texbake::cli
