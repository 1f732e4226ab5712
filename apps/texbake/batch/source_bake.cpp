#include "batch/source_bake.h"

#include <algorithm>

#include "files.h"
#include "stopwatch.h"

namespace texbake::cli {

SourceBake::Result SourceBake::run(const BatchJob& job, bool needs_pictures) {
  const Stopwatch stopwatch;
  Result result;
  try {
    bake(job, needs_pictures, result);
  } catch (const std::bad_alloc&) {
    result = {{.status = ExitStatus::FileFailed, .error = job.job.subject() + ": " + std::string(kOutOfMemory)}};
  } catch (const std::exception& error) {
    result = {{.status = ExitStatus::FileFailed, .error = error.what()}};
  }
  result.outcome.seconds = stopwatch.seconds();
  return result;
}

void SourceBake::bake(const BatchJob& job, bool needs_pictures, Result& result) {
  Outcome& outcome = result.outcome;
  const std::string key = cache_ != nullptr ? key_for(job) : "";
  std::optional<CacheEntry> entry = cache_ != nullptr ? cache_->load(key) : std::nullopt;
  const bool has_files = entry.has_value();
  // Otherwise the report would depend on which of two identical files a thread reached first.
  outcome.cached = has_files && !cache_->is_new(key);
  if (!entry) {
    result.baked = baker_.bake(job.job, [](const Prepared& prepared, size_t /*part*/) { return encode(prepared); });
    entry.emplace();
  } else if (needs_pictures || (job.job.measure && !field_of<double>(entry->facts, "psnr"))) {
    result.baked = measure_cached(job.job, *entry);
  }
  outcome.facts = entry->facts = result.baked ? result.baked->facts() : entry->facts;
  outcome.summary = entry->summary = result.baked ? result.baked->summary() : entry->summary;
  std::vector<std::vector<uint8_t>> new_files;
  if (!has_files) {
    if (result.baked->gate_failure) {
      outcome.status = ExitStatus::GateFailed;
      outcome.error = *result.baked->gate_failure;
      return;
    }
    for (const Part& part : result.baked->parts) {
      new_files.push_back(
          about(job.job.output, [&] { return write_texture(part.texture, *part.container, job.job.settings.write); }));
    }
    entry->files.assign(new_files.begin(), new_files.end());
    if (cache_ != nullptr) cache_->store(key, *entry);
  }
  outcome.bytes = write_outputs(job.job, *entry);
}

std::string SourceBake::key_for(const BatchJob& job) {
  std::vector<std::string> hashes;
  for (const std::string& file : job.job.dependencies()) {
    // These are the very bytes that will be decoded, so an edit meanwhile cannot file a result under the wrong key.
    if (!content_hashes_.contains(file)) content_hashes_[file] = hash_of(baker_.files().bytes(file));
    hashes.push_back(content_hashes_[file]);
  }
  return cache_key(job, hashes);
}

/// Goes through every step but the encoding, whose result is in the entry.
Baked SourceBake::measure_cached(const Job& job, const CacheEntry& entry) {
  Job settled = job;
  if (!rates_to_try(job.settings).empty())
    settled.settings.encoder = field_of<std::string>(entry.facts, "codec").value();
  return baker_.bake(settled, [&](const Prepared& prepared, size_t part) {
    const Plan& plan = prepared.plan;
    const Bytes file = entry.files.at(part);
    if (job.settings.format != "raw") return read_texture(file).relabelled(*plan.recipe.codec, plan.labels);
    Texture texture(*plan.recipe.codec, plan.shape, plan.labels);
    std::copy_n(file.begin(), std::min(file.size(), texture.bytes().size()), texture.bytes().begin());
    return texture;
  });
}

size_t SourceBake::write_outputs(const Job& job, const CacheEntry& entry) const {
  const std::vector<std::string> paths = job.possible_outputs();
  size_t bytes = 0;
  for (size_t i = entry.files.size(); i-- > 0;) {
    const Bytes content = entry.files[i];
    // An unchanged file keeps its timestamp, so that nothing downstream is rebuilt.
    const std::optional<Buffer> old = try_read_file(paths.at(i), content.size() + 1);
    if (!old || as_text(old->bytes()) != as_text(content)) {
      if (old) check_outputs_are_separate(job.dependencies(), {paths[i]});
      create_parent_folders(paths[i]);
      write_file(paths[i], content);
    }
    if (ledger_ != nullptr) ledger_->record(paths[i], source_, hash_of(content));
    bytes += content.size();
  }
  return bytes;
}

}  // namespace texbake::cli
