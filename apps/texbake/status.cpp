#include "status.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <new>

namespace texbake::cli {
namespace {

ExitStatus report(const std::exception& error, ExitStatus status) {
  complain(error.what());
  return status;
}

}  // namespace

void complain(std::string_view message) { std::fputs(fmt::format("texbake: {}\n", message).c_str(), stderr); }

ExitStatus worse(ExitStatus a, ExitStatus b) {
  if (a == ExitStatus::GateFailed && b != ExitStatus::Done) return b;
  if (b == ExitStatus::GateFailed && a != ExitStatus::Done) return a;
  return std::max(a, b);
}

ExitStatus report_failure(const std::function<ExitStatus()>& work) {
  try {
    return work();
  } catch (const UsageError& error) {
    return report(error, ExitStatus::BadUsage);
  } catch (const std::exception& error) {
    return report(error, ExitStatus::FileFailed);
  }
}

void rethrow_about(std::string_view subject) {
  const auto named = [&](std::string_view message) { return fmt::format("{}: {}", subject, message); };
  try {
    throw;
  } catch (const UsageError& error) {
    throw UsageError(named(error.what()));
  } catch (const std::bad_alloc&) {
    throw Error(named(kOutOfMemory));
  } catch (const std::exception& error) {
    throw Error(named(error.what()));
  }
}

}  // namespace texbake::cli
