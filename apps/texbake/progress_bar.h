#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>

namespace texbake::cli {

/// Shows on a terminal only, once the work has lasted long enough to need it, and erases itself at the end.
class ProgressBar {
 public:
  explicit ProgressBar(size_t total);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Any thread may call these.
  void advance(size_t amount);
  /// Makes room for a message. The bar returns with the next advance.
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  bool enabled_;
  size_t total_;
  Clock::time_point start_;
  std::mutex mutex_;
  size_t done_ = 0;
  Clock::time_point next_draw_;
  bool showing_ = false;
};

}  // namespace texbake::cli
