#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>

namespace texbake {

/// Where parallel loops find help. The thread that calls a loop always works on it too, so the loop ends even if no job
/// ever starts.
struct JobSystem {
  /// How many threads may work at once, the calling one included.
  int threads = 1;
  /// Arranges for `job` to be called once, on any thread and at any time. A job returns as soon as it finds no work,
  /// and waits only for threads that are working. Called from any thread. Throws if it cannot take the job.
  std::function<void(std::function<void()> job)> submit;
};

/// A job system of `threads` threads, or one for each core if that is 0. They start when they are first needed, and end
/// with the last copy of the result. If the system refuses some of them, the others do the work.
JobSystem thread_pool(int threads = 0);

/// Runs `work` with its loops on `jobs`. Once `cancelled` is set, they throw Cancelled. Outside such a call, loops
/// share one thread_pool.
void with_job_system(const JobSystem& jobs, const std::function<void()>& work,
                     const std::atomic<bool>* cancelled = nullptr);

/// Runs `work` with a thread_pool of its own.
void with_threads(int threads, const std::function<void()>& work);

/// How many threads parallel_for may use here.
int thread_count();

/// Runs task(0) .. task(count - 1), begun in that order. It returns only if every one has finished, and otherwise
/// throws, whatever happens to the loops around it. After a failure no more are begun. Calls may nest: while a thread
/// waits for a loop's last tasks, it helps only with the loops inside them.
void parallel_for(size_t count, const std::function<void(size_t)>& task);

/// The same, with at most `most_at_once` tasks at a time.
void parallel_in_order(size_t count, const std::function<void(size_t)>& task, size_t most_at_once = SIZE_MAX);

/// Runs task(first, end) over bands that together cover `height` rows. Small images make one band.
void parallel_rows(int width, int height, const std::function<void(int first, int end)>& task);

class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "the work was cancelled"; }
};

/// Loops call this before each task. A task that can take more than a few hundredths of a second calls it too.
void stop_if_cancelled();

}  // namespace texbake
