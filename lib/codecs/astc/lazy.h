#pragma once

#include <atomic>
#include <mutex>

namespace texbake::astc {

/// A table that is built by the first thread to need it. An icon should not pay for those that it never reads.
template <class Table>
class Lazy {
 public:
  template <class Build>
  const Table& get(Build build) {
    // call_once alone would be a library call each time.
    if (!is_built_.load(std::memory_order_acquire)) {
      std::call_once(once_, [&] { table_ = build(); });
      is_built_.store(true, std::memory_order_release);
    }
    return table_;
  }

 private:
  std::once_flag once_;
  std::atomic<bool> is_built_ = false;
  Table table_;
};

}  // namespace texbake::astc
