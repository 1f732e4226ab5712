#include <fmt/core.h>

#include <new>

#include "texbake/error.h"
#include "texbake/text.h"
#include "texbake/threads.h"

namespace texbake {

std::string as_key(const Option& option) {
  if (option.value.empty()) return fmt::format("'{}'", option.name);
  const bool is_word = option.value != "true" && option.value != "false" &&
                       option.value.find_first_of("abcdefghijklmnopqrstuvwxyz") != std::string::npos;
  return fmt::format("{0} = {2}{1}{2}", option.name, option.value, is_word ? "\"" : "");
}

Phrase::Phrase(Extent extent) : Phrase(fmt::format("{}x{}", extent.width, extent.height)) {}

Phrase::Phrase(std::string_view pattern, std::initializer_list<Phrase> parts) {
  constexpr std::string_view kSlot = "{}";
  for (const Phrase& part : parts) {
    const size_t slot = pattern.find(kSlot);
    if (slot == std::string_view::npos) throw std::logic_error("a phrase has more parts than places for them");
    pieces_.emplace_back(std::string(pattern.substr(0, slot)));
    pieces_.insert(pieces_.end(), part.pieces_.begin(), part.pieces_.end());
    pattern.remove_prefix(slot + kSlot.size());
  }
  pieces_.emplace_back(std::string(pattern));
}

std::string Phrase::text(Spelling spelling) const {
  std::string text;
  for (const auto& piece : pieces_) {
    const auto* option = std::get_if<Option>(&piece);
    text += option != nullptr ? spelling(*option) : std::get<std::string>(piece);
  }
  return text;
}

std::vector<Option> Phrase::options() const {
  std::vector<Option> options;
  for (const auto& piece : pieces_) {
    if (const auto* option = std::get_if<Option>(&piece)) options.push_back(*option);
  }
  return options;
}

std::string_view name_of(Code code) {
  switch (code) {
    case Code::BadUsage: return "bad-usage";
    case Code::UnknownName: return "unknown-name";
    case Code::OptionsConflict: return "options-conflict";
    case Code::BadInput: return "bad-input";
    case Code::DamagedFile: return "damaged-file";
    case Code::UnsupportedFile: return "unsupported-file";
    case Code::CannotRead: return "cannot-read";
    case Code::CannotWrite: return "cannot-write";
    case Code::OutOfMemory: return "out-of-memory";
    case Code::OverLimit: return "over-limit";
    case Code::InputsDisagree: return "inputs-disagree";
    case Code::NotANormalMap: return "not-a-normal-map";
    case Code::CodecCannotHold: return "codec-cannot-hold";
    case Code::ContainerCannotHold: return "container-cannot-hold";
    case Code::SizeRule: return "size-rule";
    case Code::GateFailed: return "gate-failed";
    case Code::OptionUnused: return "option-unused";
    case Code::LabelLost: return "label-lost";
    case Code::ValuesClipped: return "values-clipped";
    case Code::StaleFile: return "stale-file";
    case Code::FlawedFile: return "flawed-file";
    case Code::PartUnread: return "part-unread";
    case Code::LooksLikeNormalMap: return "looks-like-normal-map";
    case Code::LeftAlone: return "left-alone";
    case Code::UsesConflict: return "uses-conflict";
    case Code::OutsideFolder: return "outside-folder";
    case Code::NothingFound: return "nothing-found";
    case Code::OverBudget: return "over-budget";
  }
  return {};
}

std::string Diagnostic::text(Spelling spelling) const {
  return cause.text(spelling) + (remedy.empty() ? "" : "; " + remedy.text(spelling));
}

Error::Error(Diagnostic diagnostic)
    : std::runtime_error(diagnostic.text()), diagnostic_(std::make_shared<Diagnostic>(std::move(diagnostic))) {}

Diagnostic diagnostic_of(const std::exception& error) {
  if (const auto* ours = dynamic_cast<const Error*>(&error)) return ours->diagnostic();
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    return {Code::OutOfMemory, "there is not enough memory", "free some, or use fewer threads or a smaller image"};
  return {Code::BadInput, error.what()};
}

void throw_unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& known) {
  const std::optional<std::string> hint = did_you_mean(name, known);
  throw UsageError(Code::UnknownName, phrase("there is no {} '{}'", kind, name), hint ? Phrase(*hint) : Phrase());
}

void rethrow_about(const Phrase& subject) {
  const auto named = [&](const std::exception& error) {
    Diagnostic diagnostic = diagnostic_of(error);
    diagnostic.cause = phrase("{}: {}", subject, diagnostic.cause);
    return diagnostic;
  };
  try {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const UsageError& error) {
    throw UsageError(named(error));
  } catch (const std::exception& error) {
    throw Error(named(error));
  }
}

}  // namespace texbake
