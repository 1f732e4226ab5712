// Parallel loops on any job system. Open loops are listed in a team. The jobs that it submits are all alike: each helps
// with the listed loops, outermost first, until none has a task left. So the job system needs no means to wait, nest or
// steal, and a job that starts late does no harm.

#include "texbake/threads.h"

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace texbake {
namespace {

using Task = std::function<void(size_t)>;

class Loop {
 public:
  Loop(size_t count, const Task& task, size_t most_threads, const Loop* outer)
      : count_(count), task_(task), most_threads_(most_threads), outer_(outer) {}

  /// Until none is left to begin.
  void run_tasks() noexcept {
    try {
      for (size_t i = next_++; i < count_; i = next_++) {
        stop_if_cancelled();
        task_(i);
      }
    } catch (...) {
      next_ = count_;
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  bool wants_help() const { return next_ < count_ && helpers + 1 < most_threads_; }

  bool is_inside(const Loop* other) const {
    const Loop* around = outer_;
    while (around != nullptr && around != other) around = around->outer_;
    return around == other;
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  /// Guarded by the team's mutex.
  size_t helpers = 0;

 private:
  size_t count_;
  const Task& task_;
  size_t most_threads_;
  const Loop* outer_;
  std::atomic<size_t> next_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

class Team;

/// What a thread is working for.
struct Place {
  Team* team = nullptr;
  const Loop* loop = nullptr;
};

thread_local Place place;

class Visit {
 public:
  explicit Visit(Place visited) : before_(std::exchange(place, visited)) {}
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { place = before_; }

 private:
  Place before_;
};

/// Engines often have their threads flush tiny floats to zero, or trap on division. Neither may change our results.
class DefaultFloatModes {
 public:
  DefaultFloatModes() {
    std::fegetenv(&before_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatModes(const DefaultFloatModes&) = delete;
  DefaultFloatModes& operator=(const DefaultFloatModes&) = delete;
  ~DefaultFloatModes() { std::fesetenv(&before_); }

 private:
  std::fenv_t before_;
};

/// Late jobs keep a team alive beyond its job system and its flag, but find no loop, and so touch neither.
class Team : public std::enable_shared_from_this<Team> {
 public:
  Team(const JobSystem& jobs, const std::atomic<bool>* cancelled) : jobs_(jobs), cancelled_(cancelled) {}

  int threads() const { return std::max(1, jobs_.threads); }
  bool is_cancelled() const { return cancelled_ != nullptr && cancelled_->load(std::memory_order_relaxed); }

  void run(Loop& loop, size_t wanted_helpers) {
    submit_jobs(open(loop, wanted_helpers));
    work_on(loop);
    Lock lock(mutex_);
    std::erase(open_, &loop);
    while (loop.helpers > 0) {
      if (help_inside(&loop, lock) || spin_until_change(lock)) continue;
      changed_.wait(lock);
    }
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// Returns how many new jobs the loop needs.
  size_t open(Loop& loop, size_t wanted_helpers) {
    const Lock lock(mutex_);
    open_.push_back(&loop);
    announce_change();
    const size_t new_jobs = std::min(wanted_helpers, static_cast<size_t>(threads()) - 1 - unfinished_jobs_);
    unfinished_jobs_ += new_jobs;
    return new_jobs;
  }

  void submit_jobs(size_t count) noexcept {
    try {
      for (; count > 0; --count) jobs_.submit([team = shared_from_this()] { team->serve(); });
    } catch (...) {
      // The threads that there are do the work.
      const Lock lock(mutex_);
      unfinished_jobs_ -= count;
    }
  }

  void serve() {
    const DefaultFloatModes modes;
    Lock lock(mutex_);
    while (help_inside(nullptr, lock) || spin_until_change(lock)) {
    }
    --unfinished_jobs_;
  }

  void work_on(Loop& loop) {
    const Visit visit({this, &loop});
    loop.run_tasks();
  }

  /// Helps with the oldest loop that lies inside `outer`, or with any if that is null. False if none wants help.
  bool help_inside(const Loop* outer, Lock& lock) {
    const auto found = std::find_if(open_.begin(), open_.end(),
                                    [&](const Loop* loop) { return loop->wants_help() && loop->is_inside(outer); });
    if (found == open_.end()) return false;
    Loop& loop = **found;
    ++loop.helpers;
    lock.unlock();
    work_on(loop);
    lock.lock();
    if (--loop.helpers == 0) announce_change();
    return true;
  }

  void announce_change() {
    ++changes_;
    changed_.notify_all();
  }

  /// Loops often follow each other closely, and waking a thread takes about half as long as this waits.
  bool spin_until_change(Lock& lock) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point end = Clock::now() + std::chrono::microseconds(100);
    const uint64_t seen = changes_;
    lock.unlock();
    while (changes_ == seen && Clock::now() < end) std::this_thread::yield();
    lock.lock();
    return changes_ != seen;
  }

  const JobSystem& jobs_;
  const std::atomic<bool>* cancelled_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<uint64_t> changes_ = 0;
  std::vector<Loop*> open_;
  size_t unfinished_jobs_ = 0;
};

Team& current_team() {
  if (place.team != nullptr) return *place.team;
  // Never destroyed: on Windows, a library that joins threads while it is being unloaded hangs.
  static const auto* const jobs = new JobSystem(thread_pool());
  static const auto* const shared = new std::shared_ptr<Team>(std::make_shared<Team>(*jobs, nullptr));
  return **shared;
}

}  // namespace

void with_job_system(const JobSystem& jobs, const std::function<void()>& work, const std::atomic<bool>* cancelled) {
  const auto team = std::make_shared<Team>(jobs, cancelled);
  const Visit visit({team.get(), nullptr});
  const DefaultFloatModes modes;
  work();
}

void with_threads(int threads, const std::function<void()>& work) { with_job_system(thread_pool(threads), work); }

int thread_count() { return current_team().threads(); }

void stop_if_cancelled() {
  if (place.team != nullptr && place.team->is_cancelled()) throw Cancelled();
}

void parallel_for(size_t count, const Task& task) { parallel_in_order(count, task); }

void parallel_in_order(size_t count, const Task& task, size_t most_at_once) {
  Team& team = current_team();
  const size_t threads = std::min({count, most_at_once, static_cast<size_t>(team.threads())});
  Loop loop(count, task, threads, place.loop);
  // A single task must not start a thread: that would double the run time for a small image.
  threads <= 1 ? loop.run_tasks() : team.run(loop, threads - 1);
  loop.rethrow_failure();
}

void parallel_rows(int width, int height, const std::function<void(int, int)>& task) {
  constexpr int kBandPixels = 1 << 17;
  const int band = std::max(1, kBandPixels / std::max(1, width));
  parallel_for((height + band - 1) / band, [&](size_t i) {
    const int first = static_cast<int>(i) * band;
    task(first, std::min(height, first + band));
  });
}

}  // namespace texbake
