#include <fmt/core.h>

#include "commands/commands.h"
#include "describe.h"
#include "files.h"

namespace texbake::cli {
namespace {

ExitStatus print_info(const std::string& input, bool as_json) {
  const Buffer file = read_file(input);
  const Texture texture = about(input, [&] { return read_texture(file.bytes()); });
  Description line = {.fields = {{"file", input}}};
  line.add(describe(recognise_container(file.bytes())->name, texture));
  line.add({describe_size(file.size()), {{"bytes", file.size()}}});
  print(as_json ? json_line(line.fields) : fmt::format("{}: {}\n", input, line.text));
  return ExitStatus::Done;
}

ExitStatus run(const Arguments& arguments) {
  const bool as_json = arguments.flag("json");
  ExitStatus status = ExitStatus::Done;
  for (const std::string& input : arguments.inputs) {
    status =
        worse(status, report_failure({.as_json = as_json, .file = input}, [&] { return print_info(input, as_json); }));
  }
  return status;
}

}  // namespace

Command info_command() {
  return {
      .name = "info",
      .summary = "Describe textures, and check that they are whole",
      .inputs = "TEXTURE...",
      .min_inputs = 1,
      .max_inputs = kAnyNumber,
      .options = {kJsonOption},
      .examples = {"texbake info photo.dds --json"},
      .run = run,
  };
}

}  // namespace texbake::cli
