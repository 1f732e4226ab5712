#include "batch/summary.h"

#include <fmt/core.h>

#include <algorithm>

namespace texbake::cli {

void Totals::add(const Outcome& outcome) {
  const bool is_texture = outcome.scope != Outcome::Scope::Model;
  const bool is_file = outcome.scope != Outcome::Scope::ModelImage;
  if (outcome.failure) {
    failures += is_file ? 1 : 0;
    return;
  }
  textures += is_texture ? 1 : 0;
  gpu_bytes += is_texture ? outcome.gpu_bytes() : 0;
  file_bytes += is_file ? outcome.bytes : 0;
}

void Summary::add(Position position, const BatchJob& job, const Outcome& outcome) {
  constexpr size_t kExamples = 3;
  totals_[job.target].add(outcome);
  if (outcome.failure) failures_[position] = (job.target.empty() ? "" : job.target + ": ") + outcome.failure->text;
  for (const Warning& warning : outcome.warnings) {
    WarningKind& kind = warnings_[warning.code];
    ++kind.count;
    // One example from a source is enough, though it has the warning for each target.
    kind.first_few.emplace(Position{position.source, 0, position.part}, job.job.subject() + ": " + warning.text);
    if (kind.first_few.size() > kExamples) kind.first_few.erase(std::prev(kind.first_few.end()));
  }
}

std::string Summary::totals_table() const {
  size_t width = std::string_view("Target").size();
  for (const auto& [target, totals] : totals_) width = std::max(width, target.size());
  const auto row = [width](const auto& name, const auto&... figures) {
    return fmt::format("{:<{}} {:>9} {:>7} {:>11} {:>11}\n", name, width, figures...);
  };
  std::string text = row("Target", "Textures", "Failed", "GPU memory", "Files");
  for (const auto& [target, totals] : totals_) {
    text += row(target.empty() ? "all" : target, totals.textures, totals.failures, describe_size(totals.gpu_bytes),
                describe_size(totals.file_bytes));
  }
  return text;
}

std::string Summary::text() const {
  std::string text = totals_table();
  for (const auto& [code, kind] : warnings_) {
    text += fmt::format("{} warning{} of {}{}:\n", kind.count, kind.count == 1 ? "" : "s", code,
                        kind.count > kind.first_few.size() ? ", such as" : "");
    for (const auto& [position, example] : kind.first_few) text += fmt::format("  {}\n", example);
  }
  if (!failures_.empty()) text += "Failed:\n";
  for (const auto& [position, failure] : failures_) text += fmt::format("  {}\n", failure);
  return text;
}

}  // namespace texbake::cli
