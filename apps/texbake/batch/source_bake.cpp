#include "batch/source_bake.h"

#include <algorithm>

#include "stopwatch.h"
#include "texbake/formats/bake_files.h"

namespace texbake::cli {
namespace {

SourceBake::Result attempt(const BatchJob& job, const std::function<SourceBake::Result()>& work) {
  const Stopwatch stopwatch;
  SourceBake::Result result;
  try {
    if (job.refusal) throw Error(*job.refusal);
    result = work();
  } catch (const std::exception& error) {
    result = {outcome_of(job.job, error)};
  }
  result.outcome.seconds = stopwatch.seconds();
  return result;
}

Texture texture_in(Bytes file, const Output& output) {
  if (container_named(output.header->container).read != nullptr) return read_texture(file).relabelled(output.texture);
  Texture texture(output.texture);
  std::copy_n(file.begin(), std::min(file.size(), texture.bytes().size()), texture.bytes().begin());
  return texture;
}

}  // namespace

SourceBake::Result SourceBake::run(const BatchJob& job, bool needs_pictures) {
  return attempt(job, [&] { return bake(job, needs_pictures); });
}

SourceBake::Result SourceBake::dry_run(const BatchJob& batch_job) {
  return attempt(batch_job, [&] {
    const Job& job = batch_job.job;
    const Plan plan = baker_.plan(job);
    Outcome outcome = outcome_of(job, plan);
    outcome.kind = Outcome::Kind::Planned;
    for (const Output& output : plan.outputs) outcome.bytes += output.file_bytes;
    std::vector<std::string> fallbacks;
    fallbacks.reserve(plan.fallbacks.size());
    for (const Plan& fallback : plan.fallbacks) fallbacks.push_back(fallback.outputs.front().texture.codec().name);
    if (!fallbacks.empty())
      outcome.description.add({"or up to " + fallbacks.back() + " to pass the gate", {{"fallbacks", fallbacks}}});
    if (const int level = plan.outputs.front().zstd_level; level > 0)
      outcome.description.add({"before zstd", {{"zstd", level}}});
    if (plan.outputs.front().texture.codec().whole_texture)
      outcome.description.add({"before BasisLZ", {{"basislz", true}}});
    outcome.description.fields["peak_memory"] = plan.peak_memory;
    return Result{outcome};
  });
}

SourceBake::Result SourceBake::bake(const BatchJob& batch_job, bool needs_pictures) {
  const Job& job = batch_job.job;
  if (cache_ == nullptr) return store_and_write(job, baker_.bake(job, {.measure = job.measure}), "", "");
  const std::vector<std::string> hashes = content_hashes(job);
  const std::string shortcut_key = request_key(batch_job, hashes);
  if (!needs_pictures) {
    if (std::optional<Outcome> outcome = take_shortcut(job, shortcut_key)) return {std::move(*outcome)};
  }
  const Plan plan = baker_.plan(job);
  const std::string key = plan_key(plan, hashes);
  const std::optional<CacheEntry> entry = cache_->load_entry(key);
  if (!entry) return store_and_write(job, baker_.bake(job, plan, {.measure = job.measure}), key, shortcut_key);
  Result result = from_entry(job, plan, *entry);
  result.outcome.kind = kind_of_hit(key);
  cache_->store(shortcut_key, Shortcut{key, result.outcome.description, result.outcome.warnings});
  write_outputs(job, entry->files, result.outcome);
  return result;
}

std::vector<std::string> SourceBake::content_hashes(const Job& job) {
  std::vector<std::string> hashes;
  for (const std::string& file : job.dependencies()) {
    // These are the very bytes that will be decoded, so an edit meanwhile cannot file a result under the wrong key.
    if (!content_hashes_.contains(file)) content_hashes_.emplace(file, hash_of(baker_.files().bytes(file)));
    hashes.push_back(content_hashes_[file]);
  }
  return hashes;
}

std::optional<Outcome> SourceBake::take_shortcut(const Job& job, const std::string& key) {
  const std::optional<Shortcut> shortcut = cache_->load_shortcut(key);
  const std::optional<CacheEntry> entry = shortcut ? cache_->load_entry(shortcut->plan_key) : std::nullopt;
  if (!entry) return std::nullopt;
  Outcome outcome = {
      .kind = kind_of_hit(shortcut->plan_key), .description = shortcut->description, .warnings = shortcut->warnings};
  write_outputs(job, entry->files, outcome);
  return outcome;
}

/// To be measured, it goes through every step but the encoding.
SourceBake::Result SourceBake::from_entry(const Job& job, const Plan& plan, const CacheEntry& entry) {
  const Plan followed = plan.candidate(entry.candidate);
  const bool lacks_zstd_size =
      job.wants_zstd_size && has_zstd_size(followed) && !entry.measurements.fields.contains("zstd_bytes");
  if (!job.measure && !lacks_zstd_size) return {outcome_of(job, followed, entry.measurements)};
  const auto from_file = [&](const Prepared& prepared, size_t i) {
    return texture_in(entry.files.at(i), prepared.output);
  };
  Baked baked = baker_.bake(job, followed, {.measure = job.measure, .encode = from_file});
  return {outcome_of(job, baked, measurements_of(job, baked)), std::move(baked)};
}

SourceBake::Result SourceBake::store_and_write(const Job& job, Baked baked, const std::string& key,
                                               const std::string& shortcut_key) {
  const Description measurements = measurements_of(job, baked);
  Outcome outcome = outcome_of(job, baked, measurements);
  if (outcome.failure) return {outcome, std::move(baked)};
  std::vector<std::vector<uint8_t>> contents;
  contents.reserve(baked.textures.size());
  for (size_t i = 0; i < baked.textures.size(); ++i)
    contents.push_back(about(job.output, [&] { return write_output(baked.textures[i], baked.plan.outputs[i]); }));
  const std::vector<Bytes> files(contents.begin(), contents.end());
  if (cache_ != nullptr) {
    cache_->store(key, CacheEntry{baked.candidate, measurements, files});
    cache_->store(shortcut_key, Shortcut{key, outcome.description, outcome.warnings});
  }
  write_outputs(job, files, outcome);
  return {outcome, std::move(baked)};
}

/// Otherwise the report would depend on which of two identical files a thread reached first.
Outcome::Kind SourceBake::kind_of_hit(const std::string& key) const {
  return cache_->is_new(key) ? Outcome::Kind::Encoded : Outcome::Kind::Cached;
}

void SourceBake::write_outputs(const Job& job, const std::vector<Bytes>& files, Outcome& outcome) const {
  deliver_(job, files, outcome);
  for (const Bytes file : files) outcome.bytes += file.size();
}

}  // namespace texbake::cli
