#pragma once

#include <map>
#include <mutex>

#include "batch/batch.h"
#include "batch/spool.h"
#include "outcome.h"

namespace texbake::cli {

/// One self-contained page: failures first, then the textures from worst to best.
class HtmlReport {
 public:
  /// Any thread may call it. `baked` is null if the job failed before that; `position` breaks ties.
  void add(size_t position, const BatchJob& job, const Outcome& outcome, const Baked* baked);

  void write(const ByteSink& sink);

 private:
  struct TargetTotals {
    size_t textures = 0;
    size_t failures = 0;
    uint64_t gpu_bytes = 0;
    uint64_t file_bytes = 0;
  };

  bool deserves_details(Spool::Order order);
  std::string totals_table() const;

  Spool rows_;
  std::mutex mutex_;
  std::map<std::string, TargetTotals> totals_;
  /// The large pictures, for the worst textures only, so that neither the page nor memory outgrows a large tree.
  std::map<Spool::Order, std::string> details_;
};

}  // namespace texbake::cli
