#include "progress_bar.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>

#include "platform.h"

namespace texbake::cli {

using namespace std::chrono_literals;

ProgressBar::ProgressBar(size_t total)
    : enabled_(stderr_is_terminal()), total_(total), start_(Clock::now()), next_draw_(start_ + 300ms) {}

ProgressBar::~ProgressBar() { erase(); }

void ProgressBar::advance(size_t amount) {
  if (!enabled_) return;
  const std::scoped_lock lock(mutex_);
  done_ = std::min(total_, done_ + amount);
  const Clock::time_point now = Clock::now();
  if (now < next_draw_ || done_ == 0) return;
  next_draw_ = now + 100ms;
  showing_ = true;
  constexpr size_t kWidth = 30;
  const double share = static_cast<double>(done_) / static_cast<double>(total_);
  const double seconds_left = std::chrono::duration<double>(now - start_).count() * (1 - share) / share;
  const std::string filled(kWidth * done_ / total_, '#');
  print_to_stderr(fmt::format("\r[{:<{}}] {:3.0f}%  {:.0f} s left\x1b[K", filled, kWidth, 100 * share, seconds_left));
}

void ProgressBar::erase() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(showing_, false)) print_to_stderr("\r\x1b[K");
}

}  // namespace texbake::cli
