#pragma once

#include <memory>
#include <stdexcept>

#include "texbake/diagnostic.h"

namespace texbake {

/// Data that cannot be processed. The message gives the cause and the remedy; the caller adds the file's name.
class Error : public std::runtime_error {
 public:
  explicit Error(Diagnostic diagnostic);
  Error(Code code, Phrase cause, Phrase remedy) : Error(Diagnostic{code, std::move(cause), std::move(remedy)}) {}
  explicit Error(const std::string& message) : Error(Code::BadInput, message, {}) {}

  const Diagnostic& diagnostic() const { return *diagnostic_; }

 private:
  /// Shared, because copying an exception must not throw.
  std::shared_ptr<const Diagnostic> diagnostic_;
};

/// Choices that are wrong whatever the data.
class UsageError : public Error {
 public:
  using Error::Error;
  explicit UsageError(const std::string& message) : Error(Code::BadUsage, message, {}) {}
};

/// What any exception has to say.
Diagnostic diagnostic_of(const std::exception& error);

/// Throws a UsageError that suggests the nearest of the known names. `kind` is such as "codec".
[[noreturn]] void throw_unknown_name(std::string_view kind, std::string_view name,
                                     const std::vector<std::string>& known);

/// Rethrows the exception being handled with `subject` in front of its cause.
[[noreturn]] void rethrow_about(const Phrase& subject);

/// Runs `work`, so that any error from it names `subject`: usually a file or an option.
template <class Subject, class Work>
auto about(const Subject& subject, Work work) {
  try {
    return work();
  } catch (...) {
    rethrow_about(subject);
  }
}

}  // namespace texbake
