#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

namespace texbake::cli {

/// Pieces of a report that arrive in any order and leave sorted. They wait in a temporary file, not in memory.
class Spool {
 public:
  /// Pieces are ordered by the first number, then by the second.
  using Order = std::pair<double, size_t>;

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
