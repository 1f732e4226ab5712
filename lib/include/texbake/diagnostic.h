#pragma once

// Errors and warnings as data. They refer to options by name, and each front end spells those in its own way.

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "texbake/image.h"

namespace texbake {

/// An option under its long name. A flag's value is "true" or "false". In a message the value may be left out, or be a
/// placeholder in capitals.
struct Option {
  std::string name;
  std::string value;

  bool operator==(const Option&) const = default;
};

/// How a front end writes an option.
using Spelling = std::string (*)(const Option&);

/// As in a manifest, such as `resize = "pot"`.
std::string as_key(const Option& option);

/// Text, with options in it that are not yet spelt.
class Phrase {
 public:
  Phrase() = default;
  Phrase(std::string text) : pieces_{std::move(text)} {}
  Phrase(std::string_view text) : Phrase(std::string(text)) {}
  Phrase(const char* text) : Phrase(std::string(text)) {}
  Phrase(std::integral auto number) : Phrase(std::to_string(number)) {}
  Phrase(Extent extent);
  Phrase(Option option) : pieces_{std::move(option)} {}
  /// Each {} in the pattern takes the next part.
  Phrase(std::string_view pattern, std::initializer_list<Phrase> parts);

  bool empty() const { return pieces_.empty(); }
  std::string text(Spelling spelling = as_key) const;
  std::vector<Option> options() const;

 private:
  std::vector<std::variant<std::string, Option>> pieces_;
};

template <class... Parts>
Phrase phrase(std::string_view pattern, const Parts&... parts) {
  return {pattern, {Phrase(parts)...}};
}

/// What went wrong, for programs. docs/commands.md explains each.
enum class Code : uint8_t {
  BadUsage,
  UnknownName,
  OptionsConflict,
  BadInput,
  DamagedFile,
  UnsupportedFile,
  CannotRead,
  CannotWrite,
  OutOfMemory,
  OverLimit,
  InputsDisagree,
  NotANormalMap,
  CodecCannotHold,
  ContainerCannotHold,
  SizeRule,
  GateFailed,
  OptionUnused,
  LabelLost,
  ValuesClipped,
  StaleFile,
  FlawedFile,
  PartUnread,
  LooksLikeNormalMap,
  LeftAlone,
  UsesConflict,
  OutsideFolder,
  NothingFound,
  OverBudget,
};

/// Such as "size-rule".
std::string_view name_of(Code code);

struct Diagnostic {
  Code code;
  Phrase cause;
  /// Its options are those that would mend the matter.
  Phrase remedy;

  /// The cause, then the remedy.
  std::string text(Spelling spelling = as_key) const;
};

}  // namespace texbake
