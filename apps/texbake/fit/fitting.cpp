#include "fit/fitting.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "batch/glob.h"
#include "batch/schedule.h"
#include "init/patterns.h"
#include "outcome.h"
#include "progress_bar.h"
#include "texbake/formats/bake_files.h"
#include "texbake/text.h"

namespace texbake::cli {
namespace {

/// A sample is packed at a quicker level. Baking what is chosen corrects the difference.
constexpr int kSampleZstdLevel = 7;

uint64_t download_size(const Texture& texture, const Output& output, int zstd_level) {
  const std::vector<uint8_t> file = write_output(texture, output);
  const bool is_supercompressed = output.zstd_level > 0 || texture.codec().whole_texture;
  return is_supercompressed ? file.size() : compress_with_zstd(file, zstd_level).size();
}

/// Scales the bytes that are estimates.
void correct(std::vector<Choice>& choices, uint64_t actual, uint64_t estimate) {
  const double factor = static_cast<double>(actual) / static_cast<double>(std::max<uint64_t>(1, estimate));
  for (Choice& choice : choices) {
    if (!choice.is_certain) choice.bytes = std::llround(factor * static_cast<double>(choice.bytes));
  }
}

class Fitter {
 public:
  Fitter(const Batch& batch, SizeBudget budget, uint64_t memory_budget)
      : batch_(batch), budget_(budget), memory_budget_(memory_budget), items_(make_schedule(batch, {}).items) {
    std::sort(items_.begin(), items_.end(), [](const WorkItem& a, const WorkItem& b) { return a.source < b.source; });
    choices_.resize(items_.size());
    all_.resize(items_.size());
    std::iota(all_.begin(), all_.end(), 0);
    for (const std::string& name : batch.names) ++spellings_[to_lower(name)];
  }

  std::vector<FittedTexture> run() {
    for_each_texture(all_, [&](size_t texture) { estimate(texture); });
    const std::vector<size_t> chosen = choose();
    std::vector<FittedTexture> fitted;
    fitted.reserve(all_.size());
    for (const size_t texture : all_)
      fitted.push_back({batch_.names[items_[texture].source], choices_[texture][chosen[texture]]});
    return fitted;
  }

 private:
  BatchJob job_of(size_t texture) const { return batch_.jobs_of(items_[texture].source).front(); }

  void for_each_texture(const std::vector<size_t>& textures, const std::function<void(size_t)>& work) const {
    std::vector<WorkItem> items;
    uint64_t total_cost = 0;
    for (const size_t texture : textures) {
      // It keeps the top level of each alternative, which a bake would only stream.
      items.push_back({texture, items_[texture].cost, 2 * items_[texture].memory});
      total_cost += items.back().cost;
    }
    sort_costliest_first(items);
    ProgressBar bar(total_cost);
    run_within_budget(items, memory_budget_, [&](const WorkItem& item) {
      work(item.source);
      bar.advance(item.cost);
    });
  }

  /// Patterns know no letter case, and no escapes.
  bool can_have_own_rule(const std::string& name) const {
    return literal_pattern(name) == name && !has_wildcard(name) && spellings_.at(to_lower(name)) == 1;
  }

  void estimate(size_t texture) {
    const BatchJob job = job_of(texture);
    if (job.model) throw UsageError(job.job.subject() + ": fit does not take models; give it a manifest without them");
    const DownloadSize sample_size = [](const Texture& sample, const Output& output) {
      return download_size(sample, output, kSampleZstdLevel);
    };
    const Recipe& recipe = job.job.recipe;
    const Inputs inputs = InputFiles().gather(job.job.inputs, recipe);
    std::vector<Choice>& choices = choices_[texture];
    choices = about(job.job.subject(), [&] {
      return choices_for(assemble(inputs, recipe, all_headers()), recipe, all_headers(),
                         budget_.is_download ? sample_size : nullptr);
    });
    if (!can_have_own_rule(batch_.names[items_[texture].source])) choices.resize(1);
    for (Choice& choice : choices) choice.error *= job.importance;
  }

  /// Bakes a choice, to learn its bytes. One that misses a gate is removed.
  void try_out(size_t texture, size_t index) {
    std::vector<Choice>& choices = choices_[texture];
    BatchJob job = job_of(texture);
    for (const std::string& name : choices[index].dropped) add_or_unset(job.options, {{name, std::string(kUnset)}});
    for (const Option& option : choices[index].options) job.options.push_back({option});
    job.job.recipe = recipe_of(job.options);
    const Baked baked = JobBaker().bake(job.job, {});
    if (baked.gate_failure) {
      if (choices.size() == 1) about(job.job.subject(), [&] { throw Error(*baked.gate_failure); });
      choices.erase(choices.begin() + static_cast<std::ptrdiff_t>(index));
      return;
    }
    uint64_t bytes = budget_.is_download ? 0 : gpu_bytes_of(baked.plan);
    for (size_t i = 0; budget_.is_download && i < baked.textures.size(); ++i)
      bytes += download_size(baked.textures[i], baked.plan.outputs[i], kDownloadZstdLevel);
    // A texture's other downloads are likely to have been misjudged as much.
    if (budget_.is_download) correct(choices, bytes, choices[index].bytes);
    choices[index].bytes = bytes;
    choices[index].is_certain = true;
  }

  /// Estimates err both ways, so a download is aimed a little short.
  std::vector<size_t> spend_now() const {
    std::vector<std::vector<Choice>> offered = choices_;
    for (const auto& [texture, index] : settled_) offered[texture] = {choices_[texture][index]};
    std::vector<size_t> chosen = spend(offered, budget_.bytes - (budget_.is_download ? budget_.bytes / 200 : 0));
    for (const auto& [texture, index] : settled_) chosen[texture] = index;
    return chosen;
  }

  uint64_t bytes_of(const std::vector<size_t>& textures, const std::vector<size_t>& chosen) const {
    uint64_t total = 0;
    for (const size_t texture : textures) total += choices_[texture][chosen[texture]].bytes;
    return total;
  }

  /// Returns false if one missed its gate, so that `chosen` no longer holds.
  bool try_out_all(const std::vector<size_t>& textures, const std::vector<size_t>& chosen) {
    const size_t count_before = count_choices();
    for_each_texture(textures, [&](size_t texture) { try_out(texture, chosen[texture]); });
    return count_choices() == count_before;
  }

  /// Only a bake tells a download, and a large one is slow. So those are baked once, in waves, and the smaller textures
  /// make up for what they turn out to take.
  void settle_large_downloads() {
    std::vector<size_t> waiting = all_;
    std::stable_sort(waiting.begin(), waiting.end(),
                     [&](size_t a, size_t b) { return items_[a].cost < items_[b].cost; });
    uint64_t cost_left = 0;
    for (const WorkItem& item : items_) cost_left += item.cost;
    const uint64_t whole_cost = cost_left;
    for (const uint64_t percent_left : {90, 60, 35, 20, 10}) {
      std::vector<size_t> wave;
      for (; cost_left * 100 > whole_cost * percent_left; waiting.pop_back()) {
        wave.push_back(waiting.back());
        cost_left -= items_[waiting.back()].cost;
      }
      const std::vector<size_t> chosen = spend_now();
      const uint64_t estimate = bytes_of(wave, chosen);
      if (wave.empty() || !try_out_all(wave, chosen)) continue;
      for (const size_t texture : wave) settled_[texture] = chosen[texture];
      const uint64_t actual = bytes_of(wave, chosen);
      for (const size_t texture : waiting) correct(choices_[texture], actual, estimate);
    }
  }

  /// Spends, bakes what is not certain, and spends again on what it has learnt, until the sum is right.
  std::vector<size_t> choose() {
    constexpr double kEnoughUsed = 0.98;
    if (budget_.is_download) settle_large_downloads();
    while (true) {
      const std::vector<size_t> chosen = spend_now();
      std::vector<size_t> uncertain = all_;
      std::erase_if(uncertain, [&](size_t texture) { return choices_[texture][chosen[texture]].is_certain; });
      if (!try_out_all(uncertain, chosen)) continue;
      const uint64_t total = bytes_of(all_, chosen);
      const bool is_close = static_cast<double>(total) >= kEnoughUsed * static_cast<double>(budget_.bytes);
      const bool is_last = uncertain.empty() && settled_.empty();
      if (total <= budget_.bytes && (is_close || is_last)) return chosen;
      if (is_last) refuse(total);
      if (uncertain.empty()) settled_.clear();
    }
  }

  size_t count_choices() const {
    return std::accumulate(choices_.begin(), choices_.end(), size_t{0},
                           [](size_t sum, const std::vector<Choice>& choices) { return sum + choices.size(); });
  }

  [[noreturn]] void refuse(uint64_t least) const {
    throw Error(Code::OverBudget,
                phrase("{}: the textures need at least {} ({} bytes), which is more than {}",
                       batch_.dependencies.front(), describe_size(least), least, describe_size(budget_.bytes)),
                fmt::format("raise the budget to {}K, or skip some", (least + 1023) / 1024));
  }

  const Batch& batch_;
  SizeBudget budget_;
  uint64_t memory_budget_;
  /// One of each for each texture.
  std::vector<WorkItem> items_;
  std::vector<std::vector<Choice>> choices_;
  /// The textures' indices.
  std::vector<size_t> all_;
  /// The choices that stay, unless the budget cannot be met with them.
  std::map<size_t, size_t> settled_;
  /// How many sources have each name, in lower case.
  std::map<std::string, int> spellings_;
};

}  // namespace

std::vector<FittedTexture> fit(const Batch& batch, SizeBudget budget, uint64_t memory_budget) {
  return Fitter(batch, budget, memory_budget).run();
}

}  // namespace texbake::cli
