#pragma once

#include <chrono>

#include "command.h"

namespace texbake::cli {

Command encode_command();
Command decode_command();
Command info_command();
Command compare_command();
Command bench_command();
Command batch_command();
Command init_command();
Command formats_command();
Command shader_command();
Command generate_command();
Command texturetool_command();

inline constexpr OptionSpec kJsonOption = {"json", 0, "", "Print one JSON object a line on standard output"};
inline constexpr OptionSpec kThreadsOption = {"threads", 'j', "N", "Threads to use. Default: one for each core"};

/// The options of both lists.
inline std::vector<OptionSpec> joined(std::vector<OptionSpec> first, const std::vector<OptionSpec>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace texbake::cli
