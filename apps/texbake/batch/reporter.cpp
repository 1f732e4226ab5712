#include "batch/reporter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "files.h"

namespace texbake::cli {
namespace {

/// Those that no later one overrides, and that the user gave.
std::vector<Placed> options_in_force(const BatchJob& job) {
  std::vector<Placed> in_force;
  for (auto placed = job.options.begin(); placed != job.options.end(); ++placed) {
    const Option& set = placed->option;
    const bool is_overridden = std::any_of(placed + 1, job.options.end(), [&](const Placed& later) {
      return later.option.name == set.name && (set.name != "channel" || later.option.value[0] == set.value[0]);
    });
    if (!is_overridden && !placed->place.empty()) in_force.push_back(*placed);
  }
  return in_force;
}

/// The plan, then each option with the place that set it.
std::string explanation(const BatchJob& job, const Outcome& outcome) {
  std::string text = job.job.output + " <-";
  for (const std::string& input : job.job.inputs) text += ' ' + input;
  text += outcome.failure ? ": refused\n"
                          : fmt::format(": {}, {}\n", outcome.description.text, describe_size(outcome.bytes));
  for (const auto& [option, place] : options_in_force(job))
    text += fmt::format("  {:<40} {}\n", fmt::format("{} = {}", option.name, option.value), place);
  return text;
}

}  // namespace

Reporter::Reporter(const Arguments& arguments, uint64_t total_cost)
    : arguments_(arguments),
      is_dry_run_(arguments.flag("dry-run")),
      as_json_(arguments.flag("json")),
      bar_(total_cost) {
  if (arguments.value("report") || is_dry_run_) lines_.emplace();
  if (arguments.value("html") && !is_dry_run_) html_.emplace();
}

void Reporter::take_unused_options(size_t position, const BatchJob& job, Outcome& outcome) {
  if (outcome.description.record.empty()) return;
  const std::vector<Placed> options = options_in_force(job);
  const std::scoped_lock lock(mutex_);
  for (const Placed& placed : options) {
    OptionUse& use = option_uses_[{placed.place, placed.option.name}];
    const auto warning = std::find_if(outcome.warnings.begin(), outcome.warnings.end(),
                                      [&](const Warning& w) { return w.unused_option == placed.option.name; });
    if (warning == outcome.warnings.end()) {
      use.is_used = true;
    } else if (position < use.position) {
      use = {use.is_used, position, warning->text};
    }
  }
  std::erase_if(outcome.warnings, [](const Warning& warning) { return !warning.unused_option.empty(); });
}

void Reporter::add(size_t position, const BatchJob& job, SourceBake::Result result) {
  Outcome& outcome = result.outcome;
  take_unused_options(position, job, outcome);
  const std::string line = lines_ || as_json_ ? json_line(report_line(job.job, job.target, outcome)) : "";
  if (lines_) lines_->add({0, position}, is_dry_run_ && !as_json_ ? explanation(job, outcome) : line);
  if (html_) html_->add(position, job, outcome, result.baked ? &*result.baked : nullptr);

  const std::scoped_lock lock(mutex_);
  status_ = worse(status_, outcome.status);
  ++(outcome.failure ? failed_ : done_[static_cast<size_t>(outcome.kind)]);
  const bool has_summary = !outcome.failure && outcome.kind == Outcome::Kind::Encoded && !as_json_;
  if (has_summary || as_json_ || outcome.failure || !outcome.warnings.empty()) bar_.erase();
  for (const Warning& warning : outcome.warnings) complain(job.job.subject() + ": " + warning.text);
  if (outcome.failure) complain(outcome.failure->text);
  if (as_json_ && !is_dry_run_) print(line);
  if (has_summary) std::fputs(summary_line(job.job, outcome).c_str(), stderr);
}

ExitStatus Reporter::finish(double seconds) {
  bar_.erase();
  if (html_) write_file(*arguments_.value("html"), [&](const ByteSink& sink) { html_->write(sink); });
  if (lines_) {
    write_file(is_dry_run_ ? std::string(kStandardStream) : *arguments_.value("report"), [&](const ByteSink& sink) {
      lines_->read([&](Spool::Order /*order*/, std::string_view line) { sink(as_bytes(line)); });
    });
  }
  for (const auto& [option, use] : option_uses_) {
    if (!use.is_used) complain(fmt::format("{}: {}", option.first, use.warning));
  }
  const auto [planned, encoded, cached] = done_;
  const std::string done =
      is_dry_run_ ? fmt::format("{} planned", planned) : fmt::format("{} encoded, {} cached", encoded, cached);
  fmt::print(stderr, "{}, {} failed in {:.2f} s\n", done, failed_, seconds);
  return status_;
}

}  // namespace texbake::cli
