#pragma once

#include <map>
#include <string>

#include "batch/batch.h"
#include "outcome.h"

namespace texbake::cli {

/// Where a job stands in its batch, so that what is printed does not depend on the threads.
struct Position {
  size_t source = 0;
  size_t job = 0;
  /// Among the images of a model.
  size_t part = 0;

  auto operator<=>(const Position&) const = default;  // NOLINT(modernize-use-nullptr): a false finding in <compare>.
};

/// Sums over outcomes. A model's images are counted one by one, and its files and failure once.
struct Totals {
  size_t textures = 0;
  size_t failures = 0;
  uint64_t gpu_bytes = 0;
  uint64_t file_bytes = 0;

  void add(const Outcome& outcome);
};

/// What is worth saying once thousands of files are done.
class Summary {
 public:
  void add(Position position, const BatchJob& job, const Outcome& outcome);

  /// Totals by target, warnings by kind, and last every failure.
  std::string text() const;

 private:
  struct WarningKind {
    size_t count = 0;
    std::map<Position, std::string> first_few;
  };

  std::string totals_table() const;

  std::map<std::string, Totals> totals_;
  std::map<std::string, WarningKind> warnings_;
  std::map<Position, std::string> failures_;
};

}  // namespace texbake::cli
