#include "batch/reporter.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <numeric>

#include "files.h"
#include "platform.h"

namespace texbake::cli {
namespace {

constexpr size_t kMostSourcesListed = 20;

uint64_t total_cost(const std::vector<WorkItem>& items) {
  return std::accumulate(items.begin(), items.end(), uint64_t{0},
                         [](uint64_t sum, const WorkItem& item) { return sum + item.cost; });
}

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
  text += fmt::format(": {}\n", outcome.failure ? "refused" : outcome.text());
  if (job.model) return text;
  for (const auto& [option, place] : options_in_force(job))
    text += fmt::format("  {:<40} {}\n", fmt::format("{} = {}", option.name, option.value), place);
  return text;
}

}  // namespace

Reporter::Reporter(const Arguments& arguments, const std::vector<WorkItem>& items)
    : arguments_(arguments),
      is_dry_run_(arguments.flag("dry-run")),
      as_json_(arguments.flag("json")),
      is_quiet_(arguments.flag("quiet")),
      is_long_(items.size() > kMostSourcesListed),
      lists_files_(!is_quiet_ && !(is_long_ && stderr_is_terminal())),
      bar_(total_cost(items)) {
  if (arguments.value("report") || is_dry_run_) lines_.emplace();
  if (arguments.value("html") && !is_dry_run_) html_.emplace();
}

void Reporter::take_unused_options(Position position, const BatchJob& job, Outcome& outcome) {
  if (outcome.description.fields.empty()) return;
  const std::vector<Placed> options = options_in_force(job);
  const std::scoped_lock lock(mutex_);
  for (const Placed& placed : options) {
    OptionUse& use = option_uses_[{placed.place, placed.option.name}];
    const auto warning = std::find_if(outcome.warnings.begin(), outcome.warnings.end(),
                                      [&](const Warning& w) { return w.unused_option == placed.option.name; });
    if (warning == outcome.warnings.end()) {
      // A model's images speak for the options that reach them.
      use.is_used = use.is_used || !job.model || !applies_to_models(placed.option);
    } else if (position < use.position) {
      use = {use.is_used, position, warning->text};
    }
  }
  std::erase_if(outcome.warnings, [](const Warning& warning) { return !warning.unused_option.empty(); });
}

void Reporter::add(Position position, const BatchJob& job, SourceBake::Result result) {
  Outcome& outcome = result.outcome;
  take_unused_options(position, job, outcome);
  const std::string line = lines_ || as_json_ ? json_line(report_line(job.job, job.target, outcome)) : "";
  if (lines_) lines_->add({0, position}, is_dry_run_ && !as_json_ ? explanation(job, outcome) : line);
  if (html_) html_->add(position, job, outcome, result.baked ? &*result.baked : nullptr);

  const std::scoped_lock lock(mutex_);
  status_ = worse(status_, outcome.status);
  summary_.add(position, job, outcome);
  if (outcome.failure && outcome.scope != Outcome::Scope::ModelImage) ++failed_;
  if (!outcome.failure && outcome.scope != Outcome::Scope::Model) ++done_[static_cast<size_t>(outcome.kind)];
  print_at_once(job, outcome, line);
}

void Reporter::print_at_once(const BatchJob& job, const Outcome& outcome, const std::string& json) {
  const bool has_line = lists_files_ && !outcome.failure && outcome.kind == Outcome::Kind::Encoded && !as_json_;
  const bool has_warnings = lists_files_ && !outcome.warnings.empty();
  if (has_line || has_warnings || as_json_ || outcome.failure) bar_.erase();
  for (size_t i = 0; has_warnings && i < outcome.warnings.size(); ++i)
    complain(job.job.subject() + ": " + outcome.warnings[i].text);
  // In a quiet run the summary, which has them all, is the very next thing.
  if (outcome.failure && !is_quiet_) complain(outcome.failure->text);
  if (as_json_ && !is_dry_run_) print(json);
  if (has_line) print_to_stderr(summary_line(job.job, outcome));
}

void Reporter::print_closing(const KindCounts& passed_over, double seconds) const {
  std::string text;
  if (!passed_over.empty()) {
    const std::string readable = readable_kinds(passed_over);
    text += fmt::format("Passed over {}{}\n", describe_kinds(passed_over),
                        readable.empty() ? "" : "; --sources, or the key sources, can take " + readable);
  }
  if (is_quiet_ || is_long_) text += summary_.text();
  const auto [planned, encoded, cached] = done_;
  text += is_dry_run_ ? fmt::format("{} planned", planned) : fmt::format("{} encoded, {} cached", encoded, cached);
  fmt::print(stderr, "{}, {} failed in {:.2f} s\n", text, failed_, seconds);
}

ExitStatus Reporter::finish(const KindCounts& passed_over, double seconds) {
  bar_.erase();
  if (html_) write_file(*arguments_.value("html"), [&](const ByteSink& sink) { html_->write(sink); });
  if (lines_) {
    write_file(is_dry_run_ ? std::string(kStandardStream) : *arguments_.value("report"), [&](const ByteSink& sink) {
      lines_->read([&](Spool::Order /*order*/, std::string_view line) { sink(as_bytes(line)); });
    });
  }
  for (const auto& [option, use] : option_uses_) {
    if (!use.is_used && !use.warning.empty() && !is_quiet_) complain(fmt::format("{}: {}", option.first, use.warning));
  }
  print_closing(passed_over, seconds);
  return status_;
}

}  // namespace texbake::cli
