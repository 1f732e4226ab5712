#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace texbake {

/// Runs task(0) .. task(count - 1) on the thread pool. It returns only if every one has finished, and otherwise throws,
/// whatever happens to the loops around it. Calls may nest.
void parallel_for(size_t count, const std::function<void(size_t)>& task);

/// The same, with the tasks begun in order, and at most `most_at_once` at a time. After a failure no more are begun.
void parallel_in_order(size_t count, const std::function<void(size_t)>& task, size_t most_at_once = SIZE_MAX);

/// Runs task(first, end) over bands that together cover `height` rows. Small images make one band.
void parallel_rows(int width, int height, const std::function<void(int first, int end)>& task);

/// While `work` waits for its own tasks, its thread takes on no others: no second file, for one, with all its memory.
void run_isolated(const std::function<void()>& work);

/// Runs `work` with a pool of its own: of `threads` threads, or one for each core if that is 0. If the system refuses
/// some of them, the others do the work. Outside such a call, loops run on oneTBB's shared pool.
void with_threads(int threads, const std::function<void()>& work);

/// How many threads parallel_for may use here.
int thread_count();

}  // namespace texbake
