#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "texbake/error.h"

namespace texbake::cli {

enum class ExitStatus : uint8_t { Done = 0, FileFailed = 1, BadUsage = 2, GateFailed = 3 };

inline constexpr std::string_view kOutOfMemory = "there is not enough memory; free some, or use a smaller image";

/// Prints a line to standard error.
void complain(std::string_view message);

/// The status of a run in which both happened. A failed gate is the mildest failure.
ExitStatus worse(ExitStatus a, ExitStatus b);

/// Runs `work`. If it throws, prints the message to standard error and returns the matching status.
ExitStatus report_failure(const std::function<ExitStatus()>& work);

/// Rethrows the exception being handled with `subject` in front of its message.
[[noreturn]] void rethrow_about(std::string_view subject);

/// Runs `work`, so that any error from it names `subject`: usually a file.
template <class Work>
auto about(std::string_view subject, Work work) {
  try {
    return work();
  } catch (...) {
    rethrow_about(subject);
  }
}

}  // namespace texbake::cli
