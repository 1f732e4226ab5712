#include "batch/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "batch/reporter.h"
#include "batch/schedule.h"
#include "batch/source_bake.h"
#include "depfile.h"
#include "files.h"
#include "stopwatch.h"
#include "texbake/text.h"
#include "values.h"

namespace texbake::cli {
namespace {

constexpr std::string_view kDefaultMemory = "4G", kDefaultCacheSize = "10G";

Shard shard_of(const Arguments& arguments) {
  return about("--shard", [&] {
    const std::string text = arguments.value("shard").value_or("1/1");
    const std::vector<std::string_view> parts = split(text, '/');
    if (parts.size() != 2) throw UsageError("give this shard's number and the number of shards, such as 2/4");
    constexpr int kMostShards = 10000;
    const int count = parse_int(parts[1], 1, kMostShards);
    return Shard{parse_int(parts[0], 1, count), count};
  });
}

uint64_t size_option(const Arguments& arguments, const std::string& name, std::string_view fallback) {
  return about("--" + name, [&] { return parse_byte_size(arguments.value(name).value_or(std::string(fallback))); });
}

std::vector<std::string> report_files(const Arguments& arguments) {
  std::vector<std::string> files;
  for (const char* option : {"report", "html", "depfile"}) {
    if (const std::optional<std::string> file = arguments.value(option)) files.push_back(*file);
  }
  if (arguments.flag("json")) files.emplace_back(kStandardStream);
  return files;
}

/// The settings in force, each with the place that set it.
std::string explanation(const BatchJob& job) {
  std::string text = job.job.output + " <-";
  for (const std::string& input : job.job.inputs) text += ' ' + input;
  text += '\n';
  for (auto option = job.options.begin(); option != job.options.end(); ++option) {
    const Assignment& set = option->assignment;
    const bool is_overridden = std::any_of(option + 1, job.options.end(), [&](const Placed& later) {
      return later.assignment.name == set.name && (set.name != "channel" || later.assignment.value[0] == set.value[0]);
    });
    if (!is_overridden)
      text += fmt::format("  {:<40} {}\n", fmt::format("{} = {}", set.name, set.value), option->place);
  }
  return text;
}

/// With a report, that file stands for the whole batch, as a build system wants one output for one command.
std::string depfile_text(const Batch& batch, const std::vector<WorkItem>& items,
                         const std::optional<std::string>& report) {
  std::string text;
  std::vector<std::string> all = batch.dependencies;
  for (const WorkItem& item : items) {
    for (const BatchJob& job : batch.jobs_of(item.source)) {
      std::vector<std::string> files = job.job.dependencies();
      all.insert(all.end(), files.begin(), files.end());
      if (batch.state_folder) files.push_back(batch.dependencies.front());
      if (!report) text += depfile_rule({job.job.output}, files);
    }
  }
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return report ? depfile_rule({*report}, all) : text;
}

ExitStatus bake_items(const Batch& batch, const std::vector<WorkItem>& items, const Arguments& arguments,
                      Ledger* ledger, const Stopwatch& stopwatch) {
  const uint64_t memory = size_option(arguments, "memory", kDefaultMemory);
  const uint64_t cache_size = size_option(arguments, "cache-size", kDefaultCacheSize);
  const std::optional<std::string> folder = arguments.value("cache") ? arguments.value("cache") : batch.state_folder;
  std::optional<Cache> cache;
  if (folder && !arguments.flag("no-cache")) cache.emplace(*folder, cache_size);

  Reporter reporter(arguments, std::accumulate(items.begin(), items.end(), uint64_t{0},
                                               [](uint64_t sum, const WorkItem& item) { return sum + item.cost; }));
  run_within_budget(items, memory, [&](const WorkItem& item) {
    SourceBake bake(cache ? &*cache : nullptr, ledger, batch.sources[item.source]);
    size_t position = item.source << 16;
    for (BatchJob& job : batch.jobs_of(item.source)) {
      job.job.measure = arguments.flag("stats") || reporter.needs_pictures();
      reporter.add(position++, job, bake.run(job, reporter.needs_pictures()));
    }
    reporter.advance(item.cost);
  });
  if (cache) cache->trim();
  if (ledger != nullptr) ledger->save();
  return reporter.finish(stopwatch.seconds());
}

}  // namespace

std::vector<OptionSpec> run_specs() {
  constexpr std::string_view kGroup = "Many textures";
  return {
      {"stats", 's', "", "Measure and report the error"},
      kJsonOption,
      {"depfile", 0, "FILE", "Write the files that were read, for Make and Ninja"},
      kThreadsOption,
      {"dry-run", 0, "", "Show each output's settings and where they were set, and bake nothing", kGroup},
      {"cache", 0, "FOLDER", "Reuse results from this folder, which runs and machines can share", kGroup},
      {"cache-size", 0, "SIZE", "Keep the cache within this size. Default: 10G", kGroup},
      {"memory", 0, "SIZE", "Bake fewer files at once to stay within this size. Default: 4G", kGroup},
      {"shard", 0, "I/N", "Bake only part I of N, counting from 1", kGroup},
      {"report", 0, "FILE", "Write one JSON line for each output", kGroup},
      {"html", 0, "FILE", "Write a page with pictures, worst textures first", kGroup},
  };
}

ExitStatus run_batch(const Batch& batch, const Arguments& arguments) {
  const Stopwatch stopwatch;
  const Shard shard = shard_of(arguments);
  const Schedule schedule = make_schedule(batch, report_files(arguments));
  std::vector<WorkItem> items = items_of(shard, schedule.items);
  std::optional<Ledger> ledger;
  if (batch.state_folder)
    ledger.emplace(*batch.state_folder, batch.name, fmt::format("{}-of-{}", shard.index, shard.count));

  const bool dry_run = arguments.flag("dry-run");
  ExitStatus status = ExitStatus::Done;
  if (dry_run) {
    std::sort(items.begin(), items.end(), [](const WorkItem& a, const WorkItem& b) { return a.source < b.source; });
    for (const WorkItem& item : items) {
      for (const BatchJob& job : batch.jobs_of(item.source)) print(explanation(job));
    }
  } else {
    for (const std::string& file : report_files(arguments)) create_parent_folders(file);
    if (const auto depfile = arguments.value("depfile"))
      write_file(*depfile, as_bytes(depfile_text(batch, items, arguments.value("report"))));
    status = bake_items(batch, items, arguments, ledger ? &*ledger : nullptr, stopwatch);
  }
  if (ledger && arguments.flag("prune"))
    ledger->prune([&](const std::string& output) { return schedule.outputs.contains(output); }, dry_run);
  return status;
}

}  // namespace texbake::cli
