#pragma once

#include <string>
#include <vector>

#include "command.h"

namespace texbake::cli {

/// Writes rules in the syntax that Make and Ninja share.
class DepfileWriter {
 public:
  /// Takes --depfile-for. Without it, every name must be one that both can read.
  explicit DepfileWriter(const Arguments& arguments);

  /// Throws Error for a name that the reader would take for something else.
  std::string rule(const std::string& output, const std::vector<std::string>& dependencies) const;

 private:
  enum class Reader : uint8_t { Any, Make, Ninja, NewerNinja };

  void check_readable(const std::string& name, bool is_output) const;

  Reader reader_ = Reader::Any;
};

}  // namespace texbake::cli
