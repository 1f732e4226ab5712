#include "texbake/threads.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace texbake {

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
  // A single task must not start the pool: that would double the run time for a small image.
  if (count <= 1 || thread_count() == 1) {
    for (size_t i = 0; i < count; ++i) task(i);
    return;
  }
  tbb::parallel_for(size_t{0}, count, task);
}

void run_isolated(const std::function<void()>& work) { tbb::this_task_arena::isolate(work); }

void parallel_rows(int width, int height, const std::function<void(int, int)>& task) {
  constexpr int kBandPixels = 1 << 17;
  const int band = std::max(1, kBandPixels / std::max(1, width));
  parallel_for((height + band - 1) / band, [&](size_t i) {
    const int first = static_cast<int>(i) * band;
    task(first, std::min(height, first + band));
  });
}

void with_threads(int threads, const std::function<void()>& work) {
  if (threads == 0) return work();
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(work);
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

}  // namespace texbake
