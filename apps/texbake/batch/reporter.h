#pragma once

#include <mutex>
#include <optional>

#include "batch/html_report.h"
#include "batch/source_bake.h"
#include "progress_bar.h"

namespace texbake::cli {

/// Tells the user, and the reports, what became of each job. Any thread may call `advance` and `add`.
class Reporter {
 public:
  Reporter(const Arguments& arguments, uint64_t total_cost);

  bool needs_pictures() const { return html_.has_value(); }
  void advance(uint64_t cost) { bar_.advance(cost); }

  /// Reports list the jobs by `position`.
  void add(size_t position, const BatchJob& job, const SourceBake::Result& result);
  /// Writes the reports and the totals.
  ExitStatus finish(double seconds);

 private:
  const Arguments& arguments_;
  ProgressBar bar_;
  std::optional<Spool> lines_;
  std::optional<HtmlReport> html_;
  std::mutex mutex_;
  ExitStatus status_ = ExitStatus::Done;
  size_t encoded_ = 0;
  size_t cached_ = 0;
  size_t failed_ = 0;
};

}  // namespace texbake::cli
