// The job system for programs that bring none.

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "texbake/threads.h"

#ifdef __linux__
#include <sched.h>
#endif

namespace texbake {
namespace {

using Job = std::function<void()>;

int usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

class Pool {
 public:
  explicit Pool(size_t most_workers) : most_workers_(most_workers) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  ~Pool() {
    Lock lock(mutex_);
    keep_workers(0);
    lock.unlock();
    for (std::thread& worker : workers_) worker.join();
  }

  void submit(Job job) {
    const Lock lock(mutex_);
    if (jobs_.size() >= idle_workers_ && workers_.size() < most_workers_) start_worker();
    jobs_.push_back(std::move(job));
    has_job_.notify_one();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void start_worker() {
    try {
      workers_.emplace_back([this, index = workers_.size()] { work(index); });
    } catch (const std::system_error&) {
      // What ran out is most often address space, of which the work needs some too.
      keep_workers(workers_.size() / 2);
    }
  }

  void keep_workers(size_t count) {
    most_workers_ = count;
    has_job_.notify_all();
  }

  void work(size_t index) {
    Lock lock(mutex_);
    while (true) {
      ++idle_workers_;
      has_job_.wait(lock, [&] { return !jobs_.empty() || index >= most_workers_; });
      --idle_workers_;
      if (index >= most_workers_) return;
      const Job job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable has_job_;
  std::deque<Job> jobs_;
  std::vector<std::thread> workers_;
  size_t most_workers_;
  size_t idle_workers_ = 0;
};

}  // namespace

JobSystem thread_pool(int threads) {
  if (threads <= 0) threads = usable_cores();
  return {threads, [pool = std::make_shared<Pool>(threads - 1)](Job job) { pool->submit(std::move(job)); }};
}

}  // namespace texbake
