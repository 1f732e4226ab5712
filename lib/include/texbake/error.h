#pragma once

#include <stdexcept>

namespace texbake {

/// Data that cannot be processed. The message gives the cause and the remedy; the caller adds the file's name.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Choices that are wrong whatever the data.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace texbake
