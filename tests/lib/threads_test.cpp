#include "texbake/threads.h"

#include <atomic>
#include <stdexcept>
#include <thread>

#include "support/test.h"

namespace texbake::test {
namespace {

TEST_CASE("A loop finishes every task, even while the loop around it is failing", "[threads]") {
  constexpr size_t kInnerTasks = 1000;
  for (const int threads : {2, 8}) {
    std::atomic<bool> has_started = false;
    std::atomic<bool> has_failed = false;
    std::atomic<size_t> finished = 0;
    const auto fail_or_work = [&](size_t outer) {
      if (outer == 0) {
        while (!has_started) std::this_thread::yield();
        has_failed = true;
        throw std::runtime_error("the reporter failed");
      }
      has_started = true;
      while (!has_failed) std::this_thread::yield();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      parallel_for(kInnerTasks, [&](size_t /*inner*/) { ++finished; });
    };
    CHECK_THROWS_AS(with_threads(threads, [&] { parallel_for(2, fail_or_work); }), std::runtime_error);
    CHECK(finished == kInnerTasks);
  }
}

}  // namespace
}  // namespace texbake::test
