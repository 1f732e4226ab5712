#include "batch/schedule.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <utility>

#include "files.h"
#include "inputs.h"
#include "outcome.h"
#include "platform.h"
#include "texbake/formats/image_file.h"
#include "texbake/threads.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

/// A file that cannot be read costs nothing: it will fail at once.
InputFacts facts_of(const std::string& path) try {
  constexpr size_t kUsualHeaderSize = 4 << 10, kWithExif = 128 << 10;
  for (const size_t length : {kUsualHeaderSize, kWithExif}) {
    const std::optional<Buffer> start = try_read_file(path, length);
    if (!start) return {path};
    // Alpha asks for the most memory.
    if (const auto size = peek_image_size(start->bytes())) return {path, size->extent, size->type, true};
  }
  // Textures, and images that keep their size far from the start. One at a time, as their size is not yet known.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  InputFacts facts;
  facts = InputFiles().input(path).facts();
  return facts;
} catch (const Error&) {
  return {path};
}

Facts facts_for(const Job& job, const std::map<std::string, InputFacts>& files) {
  Facts facts;
  for (const std::string& file : job.dependencies())
    (facts.inputs.size() < job.inputs.size() ? facts.inputs : facts.named).push_back(files.at(file));
  return facts;
}

/// What the job needs beside its decoded inputs. Zero if it will fail once it has read them.
uint64_t memory_to_bake(const Job& job, Facts facts) {
  const auto by_plan = [&]() -> std::optional<uint64_t> {
    try {
      const Plan plan = make_plan(job.recipe, facts, all_headers());
      const Plan& largest = plan.fallbacks.empty() ? plan : plan.fallbacks.back();
      return largest.peak_memory - memory_to_read(facts) + memory_to_measure(largest);
    } catch (const Error&) {
      return std::nullopt;
    }
  };
  if (const std::optional<uint64_t> bytes = by_plan()) return *bytes;
  // Some recipes take only opaque images.
  for (InputFacts& input : facts.inputs) input.has_alpha = false;
  return by_plan().value_or(0);
}

/// Each quality level takes about twice as long as the one before, and the default about as long as decoding.
uint64_t cost_of(const Job& job, Extent extent) {
  return extent.area() * ((1 << kDefaultQuality) + (1 << job.recipe.quality.value_or(kDefaultQuality)));
}

WorkItem estimate(size_t source, const std::vector<BatchJob>& jobs) {
  WorkItem item = {source, jobs.size()};
  std::map<std::string, InputFacts> files;
  Facts all_files;
  uint64_t most_to_bake = 0;
  for (const BatchJob& job : jobs) {
    for (const std::string& file : job.job.dependencies()) {
      if (!files.contains(file)) all_files.inputs.push_back(files[file] = facts_of(file));
      item.cost += cost_of(job.job, files[file].extent);
    }
    most_to_bake = std::max(most_to_bake, memory_to_bake(job.job, facts_for(job.job, files)));
  }
  // The jobs run in turn, but each may find what an earlier one prepared still kept for it.
  item.memory = memory_to_read(all_files) + most_to_bake * std::min(jobs.size(), Baker::kMostPreparationsKept);
  return item;
}

/// What can be known of a model's job only by reading the model.
struct ModelSurvey {
  WorkItem item;
  std::vector<std::string> outputs;
};

/// A model that cannot be read costs nothing: it will fail at once.
ModelSurvey survey_model(const BatchJob& job) try {
  const ModelSource model(job);
  const std::vector<ImageJob> jobs = model.image_jobs();
  ModelSurvey survey = {{.cost = 1, .links = model.files()}};
  // It holds the old files, the new images and the new files, and bakes all the images at once if it may.
  survey.item.memory = 3 * model.bytes();
  for (const WorkItem& image : work_items(model, jobs)) {
    survey.item.cost += image.cost;
    survey.item.memory += image.memory;
  }
  // Only a .gltf file has others beside it, whose names it takes a rehearsal to learn.
  if (extension_of(job.job.output) == "glb") return {survey.item, {job.job.output}};
  gltf::Replacements stand_ins;
  for (const ImageJob& image_job : jobs) stand_ins[image_job.image].emplace_back(1);
  for (gltf::ModelFile& file : model.outputs(stand_ins)) survey.outputs.push_back(std::move(file.name));
  return survey;
} catch (const Error&) {
  return {{.cost = 1}, {job.job.output}};
}

/// Who writes each output, to tell when two would write the same.
class Claims {
 public:
  explicit Claims(const Batch& batch) : batch_(batch) {}

  /// Returns false if an earlier source has this very job already, as when a rule matches each face of a cube.
  bool claim(size_t source, size_t position, const BatchJob& job, const std::vector<std::string>& outputs) {
    for (const std::string& output : outputs) {
      const auto [holder, is_new] = holders_.emplace(normal_form(output), std::pair(source, position));
      if (is_new) continue;
      const BatchJob earlier = batch_.jobs_of(holder->second.first)[holder->second.second];
      if (holder->second.first != source && earlier.job.inputs == job.job.inputs && earlier.target == job.target)
        return false;
      const auto origin = [&](size_t i, const BatchJob& j) {
        return batch_.sources[i] + (j.target.empty() ? "" : " for " + j.target);
      };
      throw UsageError(fmt::format("{}: {} and {} would both become {}; rename one, or give it another output",
                                   job.place, origin(holder->second.first, earlier), origin(source, job), output));
    }
    return true;
  }

  bool has(const std::string& path) const { return holders_.contains(normal_form(path)); }

 private:
  std::string normal_form(const std::string& path) const {
    return comparable_name((working_folder_ / path).lexically_normal());
  }

  const Batch& batch_;
  fs::path working_folder_ = fs::current_path();
  std::map<std::string, std::pair<size_t, size_t>> holders_;
};

void check_replaces_no_input(const Batch& batch, const Claims& claims, const std::set<std::string>& inputs,
                             const std::vector<std::string>& other_outputs) {
  std::vector<std::string> all_inputs = batch.dependencies;
  all_inputs.insert(all_inputs.end(), inputs.begin(), inputs.end());
  check_outputs_are_separate(all_inputs, other_outputs);
  for (const auto* files : {&std::as_const(all_inputs), &other_outputs}) {
    for (const std::string& file : *files) {
      if (claims.has(file)) throw UsageError(file + ": a texture would replace this file; choose another output");
    }
  }
}

}  // namespace

WorkItem item_to_read(size_t source, const std::string& path) {
  const InputFacts facts = facts_of(path);
  return {source, facts.extent.area(), memory_to_read({{facts}})};
}

void sort_costliest_first(std::vector<WorkItem>& items) {
  std::stable_sort(items.begin(), items.end(), [](const WorkItem& a, const WorkItem& b) { return a.cost > b.cost; });
}

Schedule make_schedule(const Batch& batch, const std::vector<std::string>& other_outputs) {
  Schedule schedule;
  Claims claims(batch);
  std::set<std::string> inputs;
  for (size_t source = 0; source < batch.sources.size(); ++source) {
    const std::vector<BatchJob> jobs = batch.jobs_of(source);
    WorkItem item = {source};
    bool has_work = false;
    for (size_t i = 0; i < jobs.size(); ++i) {
      const ModelSurvey survey =
          jobs[i].model ? survey_model(jobs[i]) : ModelSurvey{{}, jobs[i].job.possible_outputs()};
      item = {source, item.cost + survey.item.cost, std::max(item.memory, survey.item.memory), survey.item.links};
      has_work = claims.claim(source, i, jobs[i], survey.outputs) || has_work;
      schedule.outputs.insert(survey.outputs.begin(), survey.outputs.end());
      inputs.insert(item.links.begin(), item.links.end());
      for (std::string& input : jobs[i].job.dependencies()) inputs.insert(std::move(input));
    }
    if (has_work) schedule.items.push_back(std::move(item));
  }
  check_replaces_no_input(batch, claims, inputs, other_outputs);
  std::vector<WorkItem>& items = schedule.items;
  parallel_for(items.size(), [&](size_t i) {
    const bool is_surveyed = items[i].cost > 0;
    if (!is_surveyed) items[i] = estimate(items[i].source, batch.jobs_of(items[i].source));
  });
  sort_costliest_first(items);
  return schedule;
}

std::vector<WorkItem> work_items(const ModelSource& model, const std::vector<ImageJob>& jobs) {
  std::vector<WorkItem> items;
  for (const ImageJob& job : jobs) {
    const Extent extent = model.model().images()[job.image].extent.value();
    const Facts facts = {.inputs = {{.extent = extent, .has_alpha = true}}};
    items.push_back(
        {items.size(), cost_of(job.job.job, extent), memory_to_read(facts) + memory_to_bake(job.job.job, facts)});
  }
  sort_costliest_first(items);
  return items;
}

std::vector<WorkItem> items_of(Shard shard, const std::vector<WorkItem>& items) {
  std::vector<uint64_t> loads(shard.count);
  std::vector<WorkItem> own;
  for (const WorkItem& item : items) {
    const auto lightest = std::min_element(loads.begin(), loads.end());
    *lightest += item.cost;
    if (lightest - loads.begin() == shard.index - 1) own.push_back(item);
  }
  return own;
}

void run_within_budget(std::vector<WorkItem> items, uint64_t budget, const std::function<void(const WorkItem&)>& work) {
  // Nothing ever waits for memory. Large sources go first, few at a time, and the other threads help with their tiles.
  const auto at_once = [&](const WorkItem& item) {
    return std::clamp<uint64_t>(budget / (item.memory + 1), 1, thread_count());
  };
  std::stable_sort(items.begin(), items.end(),
                   [&](const WorkItem& a, const WorkItem& b) { return at_once(a) < at_once(b); });
  for (auto first = items.begin(); first != items.end();) {
    const auto end =
        std::find_if(first, items.end(), [&](const WorkItem& item) { return at_once(item) != at_once(*first); });
    parallel_in_order(
        end - first, [&](size_t i) { work(first[i]); }, at_once(*first));
    first = end;
  }
}

}  // namespace texbake::cli
