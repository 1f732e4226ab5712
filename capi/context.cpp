#include "context.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

#include "arguments.h"
#include "texbake/error.h"
#include "texbake/texture.h"

using namespace texbake;

namespace {

using Job = std::function<void()>;

void run_and_delete(void* job) { (*std::unique_ptr<Job>(static_cast<Job*>(job)))(); }

JobSystem job_system_of(const texbake_threads& threads) {
  // A pool starts no thread until it is used, and it knows what a count of 0 stands for.
  JobSystem jobs = thread_pool(threads.count);
  if (threads.submit == nullptr) return jobs;
  jobs.submit = [threads](Job job) {
    auto* const kept = new Job(std::move(job));
    if (threads.submit(threads.user, run_and_delete, kept) == 0) return;
    delete kept;
    throw std::runtime_error("the host refused a job");
  };
  return jobs;
}

texbake_status status_of(const std::exception& error, Code code) {
  if (code == Code::OutOfMemory) return TEXBAKE_OUT_OF_MEMORY;
  if (code == Code::GateFailed) return TEXBAKE_GATE_FAILED;
  return dynamic_cast<const UsageError*>(&error) != nullptr ? TEXBAKE_BAD_OPTIONS : TEXBAKE_BAD_INPUT;
}

}  // namespace

texbake_context::texbake_context(const texbake_threads& threads) : jobs_(job_system_of(threads)) {}

texbake_status texbake_context::run_function(const std::function<void()>& work) noexcept {
  // The message belongs to the other call.
  if (is_in_call_.exchange(true)) return TEXBAKE_BAD_ARGUMENT;
  texbake_status status = TEXBAKE_OK;
  error_code = error_message = "";
  try {
    if (is_cancelled) throw Cancelled();
    with_job_system(jobs_, work, &is_cancelled);
  } catch (...) {
    status = record_failure();
  }
  is_in_call_ = false;
  return status;
}

texbake_status texbake_context::record_failure() noexcept try {
  try {
    throw;
  } catch (const Cancelled& cancelled) {
    return fail(TEXBAKE_CANCELLED, "cancelled", cancelled.what());
  } catch (const capi::BadArgument& mistake) {
    return fail(TEXBAKE_BAD_ARGUMENT, "bad-argument", mistake.what());
  } catch (const std::exception& error) {
    const Diagnostic diagnostic = diagnostic_of(error);
    // The names are literals, and so end with a zero.
    return fail(status_of(error, diagnostic.code), name_of(diagnostic.code).data(),  // NOLINT(*-stringview-data-usage)
                diagnostic.text(capi::as_assignment));
  }
} catch (...) {
  error_code = "out-of-memory";
  error_message = "there is not enough memory";
  return TEXBAKE_OUT_OF_MEMORY;
}

texbake_status texbake_context::fail(texbake_status status, const char* code, std::string message) {
  message_ = std::move(message);
  error_code = code;
  error_message = message_.c_str();
  return status;
}

texbake_status texbake_context::set_report(Report report, void* user) noexcept {
  if (is_in_call_.exchange(true)) return TEXBAKE_BAD_ARGUMENT;
  report_ = report;
  report_user_ = user;
  is_in_call_ = false;
  return TEXBAKE_OK;
}

ProgressCallback texbake_context::progress_of(const TextureInfo& texture) const {
  if (report_ == nullptr) return {};
  struct Tally {
    std::mutex mutex;
    size_t done = 0;
  };
  size_t total = 0;
  for (const SurfaceIndex& surface : surfaces_of(texture.shape()))
    total += texture.shape().level_extent(surface.level).area();
  report_(report_user_, 0);
  return [this, total, tally = std::make_shared<Tally>()](size_t pixels) {
    const std::scoped_lock lock(tally->mutex);
    // Codecs count whole blocks.
    tally->done = std::min(total, tally->done + pixels);
    report_(report_user_, static_cast<double>(tally->done) / static_cast<double>(total));
  };
}
