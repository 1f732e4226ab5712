#include "batch/outcome.h"

#include <fmt/core.h>

#include "describe.h"

namespace texbake::cli {

Record report_line(const Job& job, std::string_view target, const Outcome& outcome) {
  const bool failed = outcome.status != ExitStatus::Done;
  const std::string success = outcome.cached ? "cached" : "encoded";
  Record line = {{"input", job.subject()}, {"output", job.output}, {"target", nullptr}};
  if (!target.empty()) line.back().second = std::string(target);
  line.emplace_back("status", failed ? std::string("failed") : success);
  line.insert(line.end(), outcome.facts.begin(), outcome.facts.end());
  if (outcome.facts.empty()) {
    for (const char* unknown : {"codec", "width", "height", "srgb", "normal"}) line.emplace_back(unknown, nullptr);
  }
  line.insert(line.end(), {{"bytes", uint64_t{outcome.bytes}}, {"seconds", outcome.seconds}});
  if (failed) line.emplace_back("error", outcome.error);
  return line;
}

std::string summary_line(const Job& job, const Outcome& outcome) {
  return fmt::format("{} -> {}: {}, {}, {:.0f} ms\n", job.subject(), job.output, outcome.summary,
                     describe_size(outcome.bytes), 1000 * outcome.seconds);
}

}  // namespace texbake::cli
