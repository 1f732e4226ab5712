#include "batch/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "batch/glob.h"
#include "batch/model_bake.h"
#include "batch/reporter.h"
#include "batch/schedule.h"
#include "container_limits.h"
#include "depfile.h"
#include "files.h"
#include "stopwatch.h"
#include "texbake/parse.h"
#include "texbake/text.h"
#include "texbake/threads.h"

namespace texbake::cli {
namespace {

constexpr std::string_view kDefaultCacheSize = "10G";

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

/// Those that --only chooses. The others still count when outputs are checked against each other.
std::vector<WorkItem> chosen_items(const Batch& batch, std::vector<WorkItem> items, const Arguments& arguments) {
  if (!arguments.value("only")) return items;
  std::erase_if(items, [&](const WorkItem& item) {
    return std::none_of(arguments.options.begin(), arguments.options.end(), [&](const Option& option) {
      return option.name == "only" && (match_glob(option.value, batch.names[item.source]) ||
                                       match_glob(option.value, batch.sources[item.source]));
    });
  });
  if (!items.empty()) return items;
  throw Error(Code::NothingFound, phrase("no source matches --only {}", *arguments.value("only")),
              "write it as a rule's match, such as 'ui/**'");
}

std::vector<std::string> report_files(const Arguments& arguments) {
  std::vector<std::string> files;
  for (const char* option : {"report", "html", "depfile"}) {
    if (const std::optional<std::string> file = arguments.value(option)) files.push_back(*file);
  }
  if (arguments.flag("json")) files.emplace_back(kStandardStream);
  return files;
}

/// With a report, that file stands for the whole batch, as a build system wants one output for one command.
std::string depfile_text(const Batch& batch, const std::vector<WorkItem>& items, const Arguments& arguments) {
  const DepfileWriter writer(arguments);
  const std::optional<std::string> report = arguments.value("report");
  std::string text;
  std::vector<std::string> all = batch.dependencies;
  for (const WorkItem& item : items) {
    for (const BatchJob& job : batch.jobs_of(item.source)) {
      std::vector<std::string> files = item.links.empty() ? job.job.dependencies() : item.links;
      all.insert(all.end(), files.begin(), files.end());
      if (batch.state_folder) files.push_back(batch.dependencies.front());
      if (!report) text += writer.rule(job.job.output, files);
    }
  }
  std::sort(all.begin(), all.end());
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return report ? writer.rule(*report, all) : text;
}

/// Empty if the run has no cache.
std::optional<std::string> cache_folder(const Batch& batch, const Arguments& arguments) {
  if (arguments.flag("no-cache")) return std::nullopt;
  return arguments.value("cache") ? arguments.value("cache") : batch.state_folder;
}

void run_items(const Batch& batch, const std::vector<WorkItem>& items, const Arguments& arguments, Ledger* ledger,
               Reporter& reporter) {
  const bool dry_run = arguments.flag("dry-run");
  const bool measure = arguments.flag("stats") || reporter.needs_pictures();
  std::optional<Cache> cache;
  if (const auto folder = cache_folder(batch, arguments); folder && !dry_run)
    cache.emplace(*folder, size_option(arguments, "cache-size", kDefaultCacheSize));
  const RunContext context = {cache ? &*cache : nullptr, memory_budget(arguments), dry_run, reporter.needs_pictures()};
  run_within_budget(items, context.memory_budget, [&](const WorkItem& item) {
    const Delivery delivery(ledger, batch.sources[item.source]);
    SourceBake bake(context.cache, std::bind_front(&Delivery::write_textures, &delivery));
    Position position = {item.source};
    for (BatchJob& job : batch.jobs_of(item.source)) {
      job.job.measure = measure;
      job.job.wants_zstd_size = wants_zstd_size(arguments);
      if (job.model) {
        bake_model(job, context, delivery, [&](size_t part, const BatchJob& part_job, SourceBake::Result result) {
          reporter.add({position.source, position.job, part}, part_job, std::move(result));
        });
      } else {
        reporter.add(position, job, dry_run ? bake.dry_run(job) : bake.run(job, context.needs_pictures));
      }
      ++position.job;
    }
    reporter.advance(item.cost);
  });
  if (cache) cache->trim();
}

}  // namespace

std::vector<OptionSpec> run_specs() {
  constexpr std::string_view kGroup = "Many textures";
  return {
      {"stats", 's', "", "Measure and report the error"},
      kJsonOption,
      kQuietOption,
      {"depfile", 0, "FILE", "Write the files that were read, for Make and Ninja"},
      {"depfile-for", 0, "make|ninja|ninja-1.12", "Allow names in the depfile that only this tool can read"},
      kThreadsOption,
      {"dry-run", 0, "", "Show each output's plan, and where its options were set. Write nothing", kGroup},
      {"cache", 0, "FOLDER", "Reuse results from this folder, which runs and machines can share", kGroup},
      {"cache-size", 0, "SIZE", "Keep the cache within this size. Default: 10G", kGroup},
      kMemoryOption,
      {"shard", 0, "I/N", "Bake only part I of N, counting from 1", kGroup},
      {"report", 0, "FILE", "Write one JSON line for each output", kGroup},
      {"html", 0, "FILE", "Write a page with pictures, worst textures first", kGroup},
  };
}

/// In a container, the rest of its limit is left to the program itself, to other processes and to files being written.
uint64_t memory_budget(const Arguments& arguments) {
  const uint64_t given = size_option(arguments, "memory", "4G");
  return arguments.value("memory") ? given : std::min(given, memory_limit().value_or(UINT64_MAX) / 4 * 3);
}

bool wants_zstd_size(const Arguments& arguments) {
  return arguments.flag("stats") || arguments.flag("json") || arguments.value("report") || arguments.value("html");
}

void check_run_options(const Arguments& arguments, bool has_cache) {
  size_option(arguments, "memory", "0");
  size_option(arguments, "cache-size", kDefaultCacheSize);
  const DepfileWriter checked(arguments);
  const auto warn_unless = [&](bool has_effect, std::string_view option, std::string_view condition) {
    if (!has_effect && arguments.value(option)) complain(fmt::format("--{} has no effect {}", option, condition));
  };
  warn_unless(has_cache, "cache-size", "without a cache");
  warn_unless(has_cache, "cache", "with --no-cache");
  warn_unless(arguments.value("depfile").has_value(), "depfile-for", "without --depfile");
}

ExitStatus run_batch(const Batch& batch, const Arguments& arguments) {
  const Stopwatch stopwatch;
  const bool dry_run = arguments.flag("dry-run");
  const Shard shard = shard_of(arguments);
  check_run_options(arguments, cache_folder(batch, arguments).has_value());
  const Schedule schedule = make_schedule(batch, report_files(arguments));
  const std::vector<WorkItem> items = items_of(shard, chosen_items(batch, schedule.items, arguments));
  const std::optional<std::string> depfile = arguments.value("depfile");
  const std::string rules = depfile ? depfile_text(batch, items, arguments) : "";
  if (!dry_run) {
    for (const std::string& file : report_files(arguments)) create_parent_folders(file);
    if (depfile) write_file(*depfile, as_bytes(rules));
  }
  std::optional<Ledger> ledger;
  if (batch.state_folder) ledger.emplace(*batch.state_folder, batch.name);
  Reporter reporter(arguments, items);
  run_items(batch, items, arguments, ledger ? &*ledger : nullptr, reporter);
  if (ledger && arguments.flag("prune")) {
    const auto is_wanted = [&](const std::string& output, const std::string& source) {
      return schedule.outputs.contains(output) || batch.is_wanted_elsewhere(output, source);
    };
    ledger->prune(is_wanted, dry_run);
  }
  if (ledger && !dry_run) ledger->save();
  if (dry_run)
    fmt::print(stderr, "Would run with --threads {} --memory {}M\n", thread_count(), memory_budget(arguments) >> 20);
  return reporter.finish(batch.passed_over, stopwatch.seconds());
}

}  // namespace texbake::cli
