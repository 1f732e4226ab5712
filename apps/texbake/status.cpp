#include "status.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "platform.h"
#include "texbake/options.h"

namespace texbake::cli {

std::string as_flag(const Option& option) {
  if (option.value.empty() || option.value == "true") return "--" + option.name;
  for (const OptionSpec& spec : recipe_options()) {
    if (spec.name == option.name && spec.letter != 0) return fmt::format("-{} {}", spec.letter, option.value);
  }
  return fmt::format("--{} {}", option.name, option.value);
}

Message::Message(const Diagnostic& diagnostic, Spelling spelling)
    : code(diagnostic.code), text(diagnostic.text(spelling)) {
  if (code == Code::UnknownName)
    text += fmt::format("{} 'texbake formats' lists them all", text.ends_with('?') ? "" : ";");
  for (const Option& option : diagnostic.remedy.options())
    remedies.push_back(option.value.empty() ? option.name : option.name + '=' + option.value);
}

void add_failure(Json& line, const Message& failure) {
  line.update({{"error", failure.text}, {"code", name_of(failure.code)}, {"remedies", failure.remedies}});
}

void complain(std::string_view message) { print_to_stderr(fmt::format("texbake: {}\n", message)); }

ExitStatus status_of(const std::exception& error) {
  return dynamic_cast<const UsageError*>(&error) != nullptr ? ExitStatus::BadUsage : ExitStatus::FileFailed;
}

ExitStatus worse(ExitStatus a, ExitStatus b) {
  if (a == ExitStatus::GateFailed && b != ExitStatus::Done) return b;
  if (b == ExitStatus::GateFailed && a != ExitStatus::Done) return a;
  return std::max(a, b);
}

ExitStatus report_failure(const FailureStyle& style, const std::function<ExitStatus()>& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    const Message failure(diagnostic_of(error), style.spelling);
    complain(failure.text);
    if (style.as_json) {
      Json line;
      if (style.file) line["file"] = *style.file;
      line["status"] = "failed";
      add_failure(line, failure);
      // Unchecked, since standard output may be the very thing that failed.
      std::fputs(json_line(line).c_str(), stdout);
    }
    return status_of(error);
  }
}

}  // namespace texbake::cli
