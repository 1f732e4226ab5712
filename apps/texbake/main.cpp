#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "apple/spellings.h"
#include "command_line.h"
#include "platform.h"

namespace {

std::terminate_handler usual_termination = nullptr;

/// The JSON library's destructors allocate, and so end the program if memory has run out. Every file is whole or absent
/// then, as after a kill, so that is an ordinary failure.
[[noreturn]] void terminate_plainly_without_memory() {
  try {
    if (const std::exception_ptr error = std::current_exception()) std::rethrow_exception(error);
  } catch (const std::bad_alloc&) {
    std::fputs("texbake: there is not enough memory; free some, or use fewer threads\n", stderr);
    std::_Exit(static_cast<int>(texbake::cli::ExitStatus::FileFailed));
  } catch (...) {
    usual_termination();
  }
  std::abort();
}

}  // namespace

int main(int argc, char** argv) {
  using namespace texbake::cli;
  usual_termination = std::set_terminate(terminate_plainly_without_memory);
  set_up_process();
  const std::vector<std::string> words = command_words(argc, argv);
  return static_cast<int>(run_command_line(in_our_spelling(words.front(), {words.begin() + 1, words.end()})));
}
