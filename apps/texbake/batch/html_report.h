#pragma once

#include <map>
#include <mutex>

#include "batch/batch.h"
#include "batch/spool.h"
#include "outcome.h"

namespace texbake::cli {

/// One self-contained page: failures first, then the textures from worst to best. A script sorts and filters them.
class HtmlReport {
 public:
  /// Any thread may call it. `baked` is null if the job failed before that; `position` breaks ties.
  void add(Position position, const BatchJob& job, const Outcome& outcome, const Baked* baked);

  void write(const ByteSink& sink);

 private:
  using FolderAndTarget = std::pair<std::string, std::string>;

  void add_row(Position position, const BatchJob& job, const Outcome& outcome, const Baked* baked);
  bool deserves_details(Spool::Order order);
  std::string totals_table() const;
  std::string overview() const;

  Spool rows_;
  std::mutex mutex_;
  std::map<std::string, Totals> targets_;
  std::map<FolderAndTarget, Totals> folders_;
  std::map<Position, std::string> models_;
  std::map<Spool::Order, std::string> largest_;
  /// The large pictures, for the worst textures only, so that neither the page nor memory outgrows a large tree.
  std::map<Spool::Order, std::string> details_;
};

}  // namespace texbake::cli
