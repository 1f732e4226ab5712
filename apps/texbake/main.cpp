#include <algorithm>
#include <string>
#include <vector>

#include "apple/spellings.h"
#include "command_line.h"
#include "platform.h"

int main(int argc, char** argv) {
  using namespace texbake::cli;
  set_up_signals();
  set_up_allocator();
  const std::string program = argc > 0 ? argv[0] : "";
  const std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  return static_cast<int>(run_command_line(in_our_spelling(program, words)));
}
