#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "batch/summary.h"

namespace texbake::cli {

/// Pieces of a report that arrive in any order and leave sorted. They wait in a temporary file, not in memory.
class Spool {
 public:
  /// Pieces are ordered by the number, then by the position.
  using Order = std::pair<double, Position>;

  Spool();

  /// Any thread may call it.
  void add(Order order, std::string_view text);
  /// Calls `visit` for each piece in order.
  void read(const std::function<void(Order, std::string_view)>& visit);

 private:
  struct Piece {
    Order order;
    std::fpos_t offset;
    size_t size;
  };

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::mutex mutex_;
  std::vector<Piece> pieces_;
};

}  // namespace texbake::cli
