#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "batch/html_report.h"
#include "batch/schedule.h"
#include "batch/source_bake.h"
#include "batch/summary.h"
#include "progress_bar.h"

namespace texbake::cli {

/// Tells the user, and the reports, what became of each job. Any thread may call `advance` and `add`.
class Reporter {
 public:
  Reporter(const Arguments& arguments, const std::vector<WorkItem>& items);

  bool needs_pictures() const { return html_.has_value(); }
  void advance(uint64_t cost) { bar_.advance(cost); }

  /// Reports, and a dry run's plans, list the jobs by `position`.
  void add(Position position, const BatchJob& job, SourceBake::Result result);
  /// Writes the reports and the totals.
  ExitStatus finish(const KindCounts& passed_over, double seconds);

 private:
  /// An option in a manifest often suits only some of the files. That is worth a warning only if it suits none.
  struct OptionUse {
    bool is_used = false;
    /// From the first job, so that it does not depend on the threads.
    Position position = {SIZE_MAX};
    std::string warning;
  };

  void take_unused_options(Position position, const BatchJob& job, Outcome& outcome);
  void print_at_once(const BatchJob& job, const Outcome& outcome, const std::string& json);
  void print_closing(const KindCounts& passed_over, double seconds) const;

  const Arguments& arguments_;
  bool is_dry_run_;
  bool as_json_;
  bool is_quiet_;
  /// Too long to read line by line. It gets a summary, and on a terminal no line for each file.
  bool is_long_;
  bool lists_files_;
  ProgressBar bar_;
  Summary summary_;
  std::optional<Spool> lines_;
  std::optional<HtmlReport> html_;
  std::mutex mutex_;
  /// By place and name.
  std::map<std::pair<std::string, std::string>, OptionUse> option_uses_;
  ExitStatus status_ = ExitStatus::Done;
  /// By Outcome::Kind.
  std::array<size_t, 3> done_ = {};
  size_t failed_ = 0;
};

}  // namespace texbake::cli
