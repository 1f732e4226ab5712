#include "texbake/threads.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>
#include <vector>

#include "texbake/error.h"

namespace texbake {
namespace {

/// An arena that is staffed by our own threads. oneTBB's workers start one another, and abort the program if the
/// system refuses a thread. Here that only leaves fewer.
class Pool {
 public:
  /// The pool that this thread works for. Null for oneTBB's own.
  static thread_local Pool* current;

  explicit Pool(int threads)
      : threads_(threads),
        arena_(threads, threads),
        outer_(std::exchange(current, this)),
        was_in_arena_(std::exchange(is_in_arena, false)) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    current = outer_;
    is_in_arena = was_in_arena_;
    for (const auto& helper : helpers_) helper->shift = {};
  }

  int threads() const { return threads_; }
  /// Outside its arena, a thread is offered no tasks.
  static bool may_offer_tasks() { return current == nullptr || is_in_arena; }

  void run(const std::function<void()>& loop) {
    // Until the helpers exist, only the pool's owner can get here.
    if (!is_started_) start_helpers();
    // Entering the arena again would end any isolation.
    if (is_in_arena) return loop();
    const Visit visit;
    arena_.execute(loop);
  }

 private:
  static thread_local bool is_in_arena;

  struct Visit {
    Visit() { is_in_arena = true; }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { is_in_arena = false; }
  };

  /// A thread that waits for a task group takes on the arena's tasks meanwhile. `shift` keeps its group unfinished.
  struct Helper {
    Helper() = default;
    Helper(const Helper&) = delete;
    Helper& operator=(const Helper&) = delete;
    ~Helper() {
      shift = {};
      if (thread.joinable()) thread.join();
    }

    tbb::task_group group;
    tbb::task_handle shift = group.defer([] {});
    std::thread thread;
  };

  void help(Helper& helper) try {
    current = this;
    const Visit visit;
    arena_.execute([&] { helper.group.wait(); });
  } catch (const std::exception&) {
    return;  // The other threads do its share.
  }

  void start_helpers() try {
    arena_.initialize();
    is_started_ = true;
    while (std::ssize(helpers_) < threads_ - 1) {
      Helper& helper = *helpers_.emplace_back(std::make_unique<Helper>());
      helper.thread = std::thread([this, &helper] { help(helper); });
    }
  } catch (const std::system_error&) {
    // What ran out is most often address space, of which the work needs some too.
    helpers_.resize(helpers_.size() / 2);
  }

  int threads_;
  tbb::task_arena arena_;
  Pool* outer_;
  bool was_in_arena_;
  bool is_started_ = false;
  std::vector<std::unique_ptr<Helper>> helpers_;
};

thread_local Pool* Pool::current = nullptr;
thread_local bool Pool::is_in_arena = false;

/// oneTBB cancels the loops nested in one that fails, and a cancelled loop returns as if it had finished. So each loop
/// has a context that nothing outside it can cancel, and counts its tasks all the same.
void run_every_task(size_t count, const std::function<void(size_t)>& task) {
  tbb::task_group_context context(tbb::task_group_context::isolated);
  std::atomic<size_t> finished = 0;
  tbb::parallel_for(
      size_t{0}, count,
      [&](size_t i) {
        task(i);
        finished.fetch_add(1, std::memory_order_relaxed);
      },
      context);
  if (finished != count) throw Error("the work was cancelled before it was finished; run it again");
}

}  // namespace

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
  // A single task must not start the pool: that would double the run time for a small image.
  if (count <= 1 || thread_count() == 1) {
    for (size_t i = 0; i < count; ++i) task(i);
  } else if (Pool::current != nullptr) {
    Pool::current->run([&] { run_every_task(count, task); });
  } else {
    run_every_task(count, task);
  }
}

void parallel_in_order(size_t count, const std::function<void(size_t)>& task, size_t most_at_once) {
  std::atomic<size_t> next = 0;
  parallel_for(std::min({count, most_at_once, count <= 1 ? count : thread_count()}), [&](size_t /*worker*/) {
    try {
      for (size_t i = next++; i < count; i = next++) task(i);
    } catch (...) {
      next = count;
      throw;
    }
  });
}

void run_isolated(const std::function<void()>& work) {
  Pool::may_offer_tasks() ? tbb::this_task_arena::isolate(work) : work();
}

void parallel_rows(int width, int height, const std::function<void(int, int)>& task) {
  constexpr int kBandPixels = 1 << 17;
  const int band = std::max(1, kBandPixels / std::max(1, width));
  parallel_for((height + band - 1) / band, [&](size_t i) {
    const int first = static_cast<int>(i) * band;
    task(first, std::min(height, first + band));
  });
}

void with_threads(int threads, const std::function<void()>& work) {
  Pool pool(threads > 0 ? threads : tbb::this_task_arena::max_concurrency());
  work();
}

int thread_count() {
  return Pool::current != nullptr ? Pool::current->threads() : tbb::this_task_arena::max_concurrency();
}

}  // namespace texbake
