#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "texbake.h"
#include "texbake/codec.h"
#include "texbake/threads.h"

struct texbake_context {  // NOLINT(readability-identifier-naming): the C header's name.
  using Report = void (*)(void* user, double done);

  explicit texbake_context(const texbake_threads& threads);

  /// Runs `work` on the context's threads, and turns whatever it throws into a status, a code and a message.
  template <class Work>
  texbake_status run(const Work& work) noexcept {
    // Made from a reference, a std::function allocates nothing.
    return run_function(std::cref(work));
  }

  texbake_status set_report(Report report, void* user) noexcept;
  /// Tells the caller's callback how much of this texture is done. Empty if there is none.
  texbake::ProgressCallback progress_of(const texbake::TextureInfo& texture) const;

  std::atomic<bool> is_cancelled = false;
  const char* error_code = "";
  const char* error_message = "";

 private:
  texbake_status run_function(const std::function<void()>& work) noexcept;
  texbake_status record_failure() noexcept;
  texbake_status fail(texbake_status status, const char* code, std::string message);

  texbake::JobSystem jobs_;
  std::atomic<bool> is_in_call_ = false;
  Report report_ = nullptr;
  void* report_user_ = nullptr;
  std::string message_;
};
