#include <string>
#include <vector>

#include "command_line.h"
#include "platform.h"

int main(int argc, char** argv) {
  using namespace texbake::cli;
  set_up_signals();
  const std::vector<std::string> words(argv + 1, argv + argc);
  return static_cast<int>(report_failure([&] { return run_command_line(words); }));
}
