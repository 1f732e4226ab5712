#include <string>
#include <vector>

#include "apple/spellings.h"
#include "command_line.h"
#include "platform.h"

int main(int argc, char** argv) {
  using namespace texbake::cli;
  set_up_process();
  const std::vector<std::string> words = command_words(argc, argv);
  return static_cast<int>(run_command_line(in_our_spelling(words.front(), {words.begin() + 1, words.end()})));
}
