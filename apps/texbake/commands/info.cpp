#include <fmt/core.h>

#include "commands/commands.h"
#include "describe.h"
#include "files.h"

namespace texbake::cli {
namespace {

ExitStatus print_info(const std::string& input, bool as_json) {
  const Buffer file = read_file(input);
  const Texture texture = about(input, [&] { return read_texture(file.bytes()); });
  const Container& container = *recognise_container(file.bytes());
  Record record = {{"file", input}};
  add_description(record, container, texture);
  record.emplace_back("bytes", uint64_t{file.size()});
  print(as_json ? json_line(record)
                : fmt::format("{}: {}, {}\n", input, describe(container, texture), describe_size(file.size())));
  return ExitStatus::Done;
}

ExitStatus run(const Arguments& arguments) {
  ExitStatus status = ExitStatus::Done;
  for (const std::string& input : arguments.inputs) {
    status = worse(status, report_failure([&] { return print_info(input, arguments.flag("json")); }));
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
