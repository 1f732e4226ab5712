#include "batch/reporter.h"

#include <fmt/core.h>

#include <cstdio>

#include "files.h"

namespace texbake::cli {

Reporter::Reporter(const Arguments& arguments, uint64_t total_cost) : arguments_(arguments), bar_(total_cost) {
  if (arguments.value("report")) lines_.emplace();
  if (arguments.value("html")) html_.emplace();
}

void Reporter::add(size_t position, const BatchJob& job, const SourceBake::Result& result) {
  const Outcome& outcome = result.outcome;
  const bool as_json = arguments_.flag("json");
  const std::string line = lines_ || as_json ? json_line(report_line(job.job, job.target, outcome)) : "";
  if (lines_) lines_->add({0, position}, line);
  if (html_) html_->add(position, job, outcome, result.baked ? &*result.baked : nullptr);

  const std::scoped_lock lock(mutex_);
  const bool failed = outcome.status != ExitStatus::Done;
  status_ = worse(status_, outcome.status);
  failed_ += failed ? 1 : 0;
  (outcome.cached ? cached_ : encoded_) += failed ? 0 : 1;
  if (failed || !outcome.cached) bar_.erase();
  for (const std::string& warning :
       field_of<std::vector<std::string>>(outcome.facts, "warnings").value_or(std::vector<std::string>())) {
    complain(job.job.subject() + ": " + warning);
  }
  if (failed) complain(outcome.error);
  if (as_json) print(line);
  if (!failed && !outcome.cached && !as_json) std::fputs(summary_line(job.job, outcome).c_str(), stderr);
}

ExitStatus Reporter::finish(double seconds) {
  bar_.erase();
  if (html_) write_file(*arguments_.value("html"), [&](const ByteSink& sink) { html_->write(sink); });
  if (lines_) {
    write_file(*arguments_.value("report"), [&](const ByteSink& sink) {
      lines_->read([&](Spool::Order /*order*/, std::string_view line) { sink(as_bytes(line)); });
    });
  }
  fmt::print(stderr, "{} encoded, {} cached, {} failed in {:.2f} s\n", encoded_, cached_, failed_, seconds);
  return status_;
}

}  // namespace texbake::cli
