#pragma once

#include <optional>
#include <string>

namespace texbake {

/// Which parts of a file are wanted.
struct ReadOptions {
  /// The layer or part of an EXR file. Without it, the main one.
  std::optional<std::string> layer;
  /// A texture that ends after this many whole levels is not refused.
  std::optional<int> levels;

  bool operator==(const ReadOptions&) const = default;
};

}  // namespace texbake
