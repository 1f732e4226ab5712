#pragma once

// How failures and warnings reach the user: on standard error, in JSON, and in the exit status.

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "json_text.h"
#include "texbake/error.h"

namespace texbake::cli {

enum class ExitStatus : uint8_t { Done = 0, FileFailed = 1, BadUsage = 2, GateFailed = 3 };

/// As on a command line, such as `--resize pot`.
std::string as_flag(const Option& option);

/// A diagnostic in a front end's own words.
struct Message {
  Message(const Diagnostic& diagnostic, Spelling spelling);

  Code code;
  std::string text;
  /// The options that would mend it, as "name" or "name=value".
  std::vector<std::string> remedies;
};

/// The fields `error`, `code` and `remedies`.
void add_failure(Json& line, const Message& failure);

/// Prints a line to standard error.
void complain(std::string_view message);

ExitStatus status_of(const std::exception& error);

/// The status of a run in which both happened. A failed gate is the mildest failure.
ExitStatus worse(ExitStatus a, ExitStatus b);

struct FailureStyle {
  Spelling spelling = as_flag;
  /// Whether a failure is also a JSON line on standard output.
  bool as_json = false;
  /// What that line gives as `file`, for a command that goes through its files one by one.
  std::optional<std::string> file;
};

/// Runs `work`. If it throws, reports the failure and returns the matching status.
ExitStatus report_failure(const FailureStyle& style, const std::function<ExitStatus()>& work);

}  // namespace texbake::cli
