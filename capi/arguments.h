#pragma once

// Checks what a caller passes, and turns it into the C++ library's types.

#include <stdexcept>
#include <string>

#include "texbake.h"
#include "texbake/source.h"

namespace texbake::capi {

/// A mistake in the calling code, as opposed to its user's options or files.
class BadArgument : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

template <class Pointee>
Pointee* required(Pointee* pointer, const char* name) {
  if (pointer == nullptr) throw BadArgument(std::string(name) + " is NULL");
  return pointer;
}

/// Null will do if there are none.
Bytes bytes_at(const void* data, size_t size, const char* name);

/// As callers write an option: name=value.
std::string as_assignment(const Option& option);

Recipe recipe_of(const char* const* options);

/// The containers that a recipe may choose among: none, if it asks for no file.
Headers headers_for(const Recipe& recipe);

/// They refer to the caller's memory.
Inputs inputs_of(const texbake_input* inputs, size_t count, const Recipe& recipe);

}  // namespace texbake::capi
