#include "batch/html_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "describe.h"
#include "files.h"
#include "texbake/formats/image_file.h"
#include "texbake/metrics.h"

namespace texbake::cli {
namespace {

constexpr size_t kMostDetailed = 100;
constexpr int kThumbnailSide = 48, kOverviewSide = 256, kCloseUpSide = 64;

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>texbake report</title>
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif; }
body { max-width: 1100px; margin: 2em auto; padding: 0 1em; }
th, td { padding: .2em 1.5em .2em 0; text-align: right; }
th:first-child, td:first-child { text-align: left; }
details { border-top: 1px solid #8885; padding: .4em 0; }
summary { display: grid; grid-template-columns: 48px 1fr auto; gap: 1em; align-items: center; cursor: pointer; }
summary span { overflow-wrap: anywhere; white-space: pre-wrap; }
small { display: block; opacity: .75; }
.failed { color: #d33; }
img { background: repeating-conic-gradient(#999 0 25%, #ccc 0 50%) 0 0 / 12px 12px; image-rendering: pixelated; }
.pictures { display: grid; grid-template-columns: repeat(3, 256px); gap: .6em; margin: .6em 0 .6em calc(48px + 1em); }
figure { margin: 0; font-size: .85em; }
figure img { display: block; max-width: 256px; height: auto; width: 100%; cursor: zoom-in; transform-origin: center; }
figure img:focus { transform: scale(3); position: relative; z-index: 1; outline: 1px solid; }
</style>
<h1>texbake report</h1>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool is_special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    html += is_special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

std::string data_url(const LazyImage& image) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::vector<uint8_t> png = write_png(image);
  std::string url = "data:image/png;base64,";
  for (size_t at = 0; at < png.size(); at += 3) {
    const size_t count = std::min<size_t>(3, png.size() - at);
    uint32_t group = 0;
    for (size_t i = 0; i < count; ++i) group |= uint32_t{png[at + i]} << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i) url += i <= count ? kDigits[group >> (18 - 6 * i) & 63] : '=';
  }
  return url;
}

LazyImage shrunk(const LazyImage& image, int side) {
  const Recipe recipe = {.codec = &codec_named("rgba8"), .filter = Filter::Box, .max_size = side};
  const Source source = assemble({{image}}, recipe);
  return prepare(source, make_plan(source, recipe)).surfaces.front();
}

/// The top level before and after, as a person would want to see it.
struct Pictures {
  Pictures(const Prepared& prepared, const Texture& texture)
      : result(texture.decode_lazily()), source(prepared.copy ? result : prepared.references.front()) {
    const Preparation& steps = prepared.output.preparation;
    channels = steps.normal ? kRgb : prepared.output.scored_channels;
    for (LazyImage* image : {&result, &source}) {
      *image = steps.normal ? convert(unpack_normals(*image, *steps.normal, steps.normal_z), 3, SampleType::U8)
                            : for_display(*image);
    }
  }

  LazyImage result;
  LazyImage source;
  ChannelMask channels;
};

std::string details_of(const Pictures& pictures) {
  const LazyImage errors = difference_picture(pictures.source, pictures.result, pictures.channels);
  const Structure structure = measure_structure(pictures.source, pictures.result, pictures.channels);
  const Extent size = {std::min(kCloseUpSide, errors.width()), std::min(kCloseUpSide, errors.height())};
  const int left = std::clamp(structure.worst_x - size.width / 2, 0, errors.width() - size.width);
  const int top = std::clamp(structure.worst_y - size.height / 2, 0, errors.height() - size.height);
  const std::array<std::pair<std::string, const LazyImage*>, 3> views = {
      {{"Source", &pictures.source},
       {"Result", &pictures.result},
       {fmt::format("Error &times;{}", kDifferenceGain), &errors}}};
  const auto figure = [](const LazyImage& image, const std::string& caption) {
    return fmt::format(R"(<figure><img tabindex="0" alt="{1}" src="{0}"><figcaption>{1}</figcaption></figure>)",
                       data_url(image), caption);
  };
  std::string html = R"(<div class="pictures">)";
  for (const auto& [name, image] : views) html += figure(shrunk(*image, kOverviewSide), name);
  for (const auto& [name, image] : views) {
    html += figure(image->rows(top, top + size.height).crop(left, 0, size),
                   fmt::format("{} at the worst block ({}, {})", name, structure.worst_x, structure.worst_y));
  }
  return html + "</div>";
}

}  // namespace

bool HtmlReport::deserves_details(Spool::Order order) {
  const std::scoped_lock lock(mutex_);
  return details_.size() < kMostDetailed || order < details_.rbegin()->first;
}

void HtmlReport::add(size_t position, const BatchJob& job, const Outcome& outcome, const Baked* baked) {
  const bool failed = outcome.status != ExitStatus::Done;
  const Spool::Order order = {failed ? -1 : *baked->psnr, position};
  std::string thumbnail = "<span></span>";
  std::string details;
  if (baked != nullptr) {
    const Pictures pictures(baked->prepared.front(), baked->textures.front());
    thumbnail = fmt::format(R"(<img alt="" src="{}">)", data_url(shrunk(pictures.result, kThumbnailSide)));
    if (deserves_details(order)) details = details_of(pictures);
  }
  const std::string note =
      failed ? outcome.failure->text
             : fmt::format("{}: {}, {}", job.job.output, outcome.description.text, describe_size(outcome.bytes));
  rows_.add(order, fmt::format(R"(<summary>{}<span><b>{}</b> {}<small>{}</small></span><b{}>{}</b></summary>)",
                               thumbnail, escaped(job.job.subject()), escaped(job.target), escaped(note),
                               failed ? R"( class="failed")" : "",
                               failed ? "failed"
                                      : fmt::format("{:.2f} dB{}", *baked->psnr,
                                                    baked->plan.outputs.front().is_scored_as_seen ? " as seen" : "")));

  const std::scoped_lock lock(mutex_);
  TargetTotals& totals = totals_[job.target];
  ++(failed ? totals.failures : totals.textures);
  totals.gpu_bytes += failed ? 0 : field_of<uint64_t>(outcome.description.record, "gpu_bytes").value_or(0);
  totals.file_bytes += outcome.bytes;
  if (!details.empty()) details_[order] = std::move(details);
  if (details_.size() > kMostDetailed) details_.erase(std::prev(details_.end()));
}

std::string HtmlReport::totals_table() const {
  std::string html = "<table><tr><th>Target<th>Textures<th>Failed<th>GPU memory<th>Files";
  for (const auto& [target, totals] : totals_) {
    html += fmt::format("<tr><td>{}<td>{}<td>{}<td>{}<td>{}", target.empty() ? "All" : escaped(target), totals.textures,
                        totals.failures, describe_size(totals.gpu_bytes), describe_size(totals.file_bytes));
  }
  return html + "</table>\n";
}

void HtmlReport::write(const ByteSink& sink) {
  sink(as_bytes(kHead));
  sink(as_bytes(totals_table()));
  sink(as_bytes(fmt::format(
      "<h2>Worst first</h2><p>Each of the first {} opens to show its pictures. Click a picture to zoom.</p>\n",
      kMostDetailed)));
  constexpr int kOpenAtFirst = 3;
  int opened = 0;
  rows_.read([&](Spool::Order order, std::string_view row) {
    const auto details = details_.find(order);
    const bool has_details = details != details_.end();
    sink(as_bytes(fmt::format("<details{}>{}{}</details>\n", has_details && opened++ < kOpenAtFirst ? " open" : "", row,
                              has_details ? details->second : "")));
  });
  sink(as_bytes("</html>\n"));
}

}  // namespace texbake::cli
