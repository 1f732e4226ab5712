#include "commands/commands.h"
#include "files.h"
#include "manual/manual.h"
#include "texbake/parse.h"

namespace texbake::cli {
namespace {

ExitStatus run(const Arguments& arguments) {
  using Writer = std::string (*)(const std::vector<Command>&);
  const auto write = about("generate", [&] {
    return parse_choice<Writer>(
        arguments.inputs.front(),
        {{"man", man_page}, {"bash", bash_completions}, {"zsh", zsh_completions}, {"fish", fish_completions}});
  });
  write_file(arguments.value("output").value_or(std::string(kStandardStream)), as_bytes(write(all_commands())));
  return ExitStatus::Done;
}

}  // namespace

Command generate_command() {
  return {
      .name = "generate",
      .summary = "Print the man page, or a shell's completions",
      .inputs = "man|bash|zsh|fish",
      .min_inputs = 1,
      .max_inputs = 1,
      .options = {{"output", 'o', "FILE", "Write to this file instead"}},
      .examples = {"texbake generate fish -o texbake.fish"},
      .run = run,
  };
}

}  // namespace texbake::cli
