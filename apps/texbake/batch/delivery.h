#pragma once

#include "batch/ledger.h"
#include "outcome.h"

namespace texbake::cli {

/// Writes the files that were made from one source, and notes them for --prune.
class Delivery {
 public:
  /// The ledger may be null.
  Delivery(Ledger* ledger, std::string source) : ledger_(ledger), source_(std::move(source)) {}

  /// Refuses to replace one of the `inputs`. A file that would not change keeps its timestamp, so that nothing
  /// downstream is rebuilt.
  void write(const std::string& path, Bytes content, const std::vector<std::string>& inputs) const;
  /// A texture and its alpha file, if it has one.
  void write_textures(const Job& job, const std::vector<Bytes>& files, Outcome& outcome) const;

 private:
  Ledger* ledger_;
  std::string source_;
};

}  // namespace texbake::cli
