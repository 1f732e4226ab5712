#include "batch/html_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>

#include "batch/html_page.h"
#include "batch/html_pictures.h"
#include "files.h"

namespace texbake::cli {
namespace {

constexpr size_t kMostDetailed = 100, kLargestListed = 50, kRowsShownAtFirst = 200, kOpenAtFirst = 3;

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool is_special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    html += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

/// Lower is worse. Error counts by the texture's side: by PSNR alone icons would fill the list, and by area large
/// textures would, however good they are.
double rank_of(const Outcome& outcome, const Baked* baked) {
  if (outcome.failure) return std::numeric_limits<double>::lowest();
  const auto area = static_cast<double>(baked->textures.front().shape().extent.area());
  return *baked->psnr - 10 * std::log10(std::sqrt(area));
}

std::string row_of(const BatchJob& job, const Outcome& outcome, const Baked* baked, const std::string& thumbnail) {
  const std::string note = outcome.failure ? outcome.failure->text : job.job.output + ": " + outcome.text();
  std::string marks = outcome.description.fields.value("resized", false) ? " <mark>resized</mark>" : "";
  std::string notes = fmt::format("<small>{}</small>", escaped(note));
  if (!outcome.warnings.empty()) marks += " <mark>warning</mark>";
  for (const Warning& warning : outcome.warnings) notes += fmt::format("<small>{}</small>", escaped(warning.text));
  const std::string score = outcome.failure
                                ? R"(<b class="failed">failed</b>)"
                                : fmt::format("<b>{:.2f} dB{}</b>", *baked->psnr,
                                              baked->plan.outputs.front().is_scored_as_seen ? " as seen" : "");
  return fmt::format(
      R"(data-psnr="{:.2f}" data-gpu="{}" data-file="{}"><summary>{}<span><b>{}</b> {}{}{}</span>{}</summary>)",
      outcome.failure ? -1 : *baked->psnr, outcome.gpu_bytes(), outcome.bytes, thumbnail, escaped(job.job.subject()),
      escaped(job.target), marks, notes, score);
}

std::string folder_of(const Job& job) {
  if (!job.model.empty()) return job.model;
  return std::filesystem::path(job.subject()).remove_filename().generic_string();
}

}  // namespace

bool HtmlReport::deserves_details(Spool::Order order) {
  const std::scoped_lock lock(mutex_);
  return details_.size() < kMostDetailed || order < details_.rbegin()->first;
}

void HtmlReport::add_row(Position position, const BatchJob& job, const Outcome& outcome, const Baked* baked) {
  const Spool::Order order = {rank_of(outcome, baked), position};
  std::optional<HtmlPictures> pictures;
  if (baked != nullptr) pictures.emplace(baked->prepared.front(), baked->textures.front());
  rows_.add(order, row_of(job, outcome, baked, pictures ? pictures->thumbnail() : "<span></span>"));
  if (!pictures || !deserves_details(order)) return;
  std::string details = pictures->details();
  const std::scoped_lock lock(mutex_);
  details_[order] = std::move(details);
  if (details_.size() > kMostDetailed) details_.erase(std::prev(details_.end()));
}

void HtmlReport::add(Position position, const BatchJob& job, const Outcome& outcome, const Baked* baked) {
  const bool is_written_model = outcome.scope == Outcome::Scope::Model && !outcome.failure;
  if (!is_written_model) add_row(position, job, outcome, baked);

  const std::scoped_lock lock(mutex_);
  targets_[job.target].add(outcome);
  folders_[{job.model ? job.job.subject() : folder_of(job.job), job.target}].add(outcome);
  if (is_written_model) {
    std::string& line = models_[position];
    line = fmt::format("<p><b>{}</b> {}: {}", escaped(job.job.subject()), escaped(job.target), escaped(outcome.text()));
    for (const Warning& warning : outcome.warnings) line += fmt::format("<small>{}</small>", escaped(warning.text));
  } else if (!outcome.failure) {
    largest_[{-static_cast<double>(outcome.gpu_bytes()), position}] = fmt::format(
        "<tr><td>{}<td>{}<td>{}", escaped(job.job.subject()), escaped(job.target), describe_size(outcome.gpu_bytes()));
    if (largest_.size() > kLargestListed) largest_.erase(std::prev(largest_.end()));
  }
}

std::string HtmlReport::totals_table() const {
  std::string html = "<table><tr><th>Target<th>Textures<th>Failed<th>GPU memory<th>Files";
  for (const auto& [target, totals] : targets_) {
    html += fmt::format("<tr><td>{}<td>{}<td>{}<td>{}<td>{}", target.empty() ? "All" : escaped(target), totals.textures,
                        totals.failures, describe_size(totals.gpu_bytes), describe_size(totals.file_bytes));
  }
  html += "</table>\n";
  for (const auto& [position, line] : models_) html += line + "</p>\n";
  return html;
}

std::string HtmlReport::overview() const {
  std::vector<std::pair<FolderAndTarget, Totals>> folders(folders_.begin(), folders_.end());
  std::stable_sort(folders.begin(), folders.end(),
                   [](const auto& a, const auto& b) { return a.second.gpu_bytes > b.second.gpu_bytes; });
  std::string html = R"(<div class="overview"><section><h2>Folders</h2><div><table id="folders">)"
                     "<tr><th>Folder<th>Target<th>Textures<th>GPU memory<th>Files";
  for (const auto& [place, totals] : folders) {
    html += fmt::format("<tr><td>{}<td>{}<td>{}<td>{}<td>{}", place.first.empty() ? "." : escaped(place.first),
                        escaped(place.second), totals.textures, describe_size(totals.gpu_bytes),
                        describe_size(totals.file_bytes));
  }
  html += R"(</table></div></section><section><h2>Largest</h2><div><table id="largest">)"
          "<tr><th>Texture<th>Target<th>GPU memory";
  for (const auto& [order, row] : largest_) html += row;
  return html + "</table></div></section></div>\n";
}

void HtmlReport::write(const ByteSink& sink) {
  const auto put = [&](std::string_view html) { sink(as_bytes(html)); };
  put(kPageHead);
  put(totals_table());
  put(overview());
  put(fmt::format("<h2>Textures</h2><p>Each of the worst {} opens to show its pictures. Click a picture to zoom.</p>\n",
                  kMostDetailed));
  put(kPageControls);
  constexpr std::string_view kEndOfShown = R"(</div><template id="rest">)";
  put(R"(<div id="list">)");
  size_t written = 0;
  size_t opened = 0;
  rows_.read([&](Spool::Order order, std::string_view row) {
    if (written++ == kRowsShownAtFirst) put(kEndOfShown);
    const auto details = details_.find(order);
    const bool has_details = details != details_.end();
    put(fmt::format("<details {}{}{}</details>\n", has_details && opened++ < kOpenAtFirst ? "open " : "", row,
                    has_details ? details->second : ""));
  });
  if (written <= kRowsShownAtFirst) put(kEndOfShown);
  put("</template>\n");
  put(kPageScript);
}

}  // namespace texbake::cli
