#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <future>
#include <mutex>
#include <thread>

#include "capi/host.h"
#include "texbake/formats/image_file.h"

namespace texbake::test {
namespace {

using Run = void (*)(void* job);

/// Between them these reach every way in which the library divides its work.
const std::vector<Words>& recipes() {
  static const std::vector<Words> all = {{"encoder=bc7", "mipmaps", "quality=2"},
                                         {"encoder=bc1", "alpha=ignore", "rdo=1", "quality=1"},
                                         {"encoder=astc-6x6", "quality=2", "min-psnr=1"},
                                         {"encoder=etc2-rgba", "resize=300x300", "quality=1"},
                                         {"encoder=pvrtc", "resize=256x256", "quality=2"},
                                         {"encoder=uastc", "resize=256x256", "quality=1", "format=ktx2", "zstd=1"},
                                         {"encoder=etc1s", "resize=128x128", "quality=1"}};
  return all;
}

/// Large enough to be decoded while it is baked.
const ByteVector& png() {
  static const ByteVector file = write_png(draw({640, 448}, [](int x, int y) {
    return Rgba{x % 256, x * y % 251, y % 256, 255 - x / 4};
  }));
  return file;
}

Outcome bake_png(const Context& context, const Words& options) {
  return call(texbake_bake, context, {{nullptr, png().data(), png().size(), nullptr}}, options);
}

std::vector<ByteVector> bake_all(const texbake_threads& threads) {
  const Context context = make_context(threads);
  std::vector<ByteVector> results;
  for (const Words& options : recipes()) results.push_back(bake_png(context, options).blocks());
  return results;
}

/// Gives each job a new thread, with the stack that the header asks for and with unusual rounding.
class Host {
 public:
  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() {
    for (const pthread_t thread : threads_) pthread_join(thread, nullptr);
  }

  texbake_threads threads() { return {3, submit, this}; }
  size_t job_count() const { return threads_.size(); }

 private:
  using Job = std::pair<Run, void*>;

  static void* run_job(void* argument) {
    const std::unique_ptr<Job> job(static_cast<Job*>(argument));
    std::fesetround(FE_UPWARD);
    job->first(job->second);
    return nullptr;
  }

  static int submit(void* user, Run run, void* job) {
    Host& host = *static_cast<Host*>(user);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    const std::scoped_lock lock(host.mutex_);
    const int error = pthread_create(&host.threads_.emplace_back(), &attributes, run_job, new Job(run, job));
    pthread_attr_destroy(&attributes);
    return error;
  }

  std::mutex mutex_;
  std::vector<pthread_t> threads_;
};

TEST_CASE("Two hosts bake at once on their own threads, and get the bytes of one thread", "[threads]") {
  std::array<Host, 2> hosts;
  auto first = std::async(std::launch::async, [&] { return bake_all(hosts[0].threads()); });
  std::fesetround(FE_DOWNWARD);
  const std::vector<ByteVector> second = bake_all(hosts[1].threads());
  const int rounding = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(rounding == FE_DOWNWARD);

  const std::vector<ByteVector> expected = bake_all({1});
  CHECK(std::count(expected.begin(), expected.end(), ByteVector()) == 0);
  CHECK((first.get() == expected));
  CHECK((second == expected));
  CHECK(std::min(hosts[0].job_count(), hosts[1].job_count()) > 0);
}

TEST_CASE("A host may refuse jobs, run them at once, or run them after the context is gone", "[threads]") {
  const Words& options = recipes().front();
  const ByteVector expected = bake_png(make_context({1}), options).blocks();
  using Jobs = std::vector<std::pair<Run, void*>>;
  const auto refuse = [](void* /*user*/, Run /*run*/, void* /*job*/) { return 1; };
  const auto run_at_once = [](void* /*user*/, Run run, void* job) {
    run(job);
    return 0;
  };
  const auto put_off = [](void* user, Run run, void* job) {
    static_cast<Jobs*>(user)->emplace_back(run, job);
    return 0;
  };
  Jobs late;
  for (const texbake_threads threads : {texbake_threads{4, refuse}, {4, run_at_once}, {4, put_off, &late}})
    CHECK((bake_png(make_context(threads), options).blocks() == expected));
  CHECK(late.size() == 3);
  for (const auto& [run, job] : late) run(job);
}

TEST_CASE("Progress rises from 0 to 1, and the context takes no other call meanwhile", "[threads]") {
  struct Watcher {
    Context context = make_context({3});
    std::vector<double> shares;
    texbake_status nested = TEXBAKE_OK;
  };
  for (const Words& options : recipes()) {
    CAPTURE(options.front());
    Watcher watcher;
    const auto report = [](void* user, double done) {
      Watcher& self = *static_cast<Watcher*>(user);
      self.shares.push_back(done);
      self.nested = bake_png(self.context, {"encoder=bc1"}).status;
    };
    texbake_set_progress(watcher.context.get(), report, &watcher);
    REQUIRE(bake_png(watcher.context, options).status == TEXBAKE_OK);
    REQUIRE(watcher.shares.size() >= 2);
    CHECK(std::array{watcher.shares.front(), watcher.shares.back()} == std::array{0.0, 1.0});
    CHECK(std::is_sorted(watcher.shares.begin(), watcher.shares.end()));
    CHECK(watcher.nested == TEXBAKE_BAD_ARGUMENT);
  }
}

TEST_CASE("A bake that is cancelled at any report stops, and the context works again", "[threads]") {
  struct Canceller {
    Context context = make_context({3});
    int reports_left = 0;
    double last_share = 0;
  };
  const auto report = [](void* user, double done) {
    Canceller& self = *static_cast<Canceller*>(user);
    self.last_share = done;
    if (self.reports_left-- == 0) texbake_set_cancelled(self.context.get(), 1);
  };
  Canceller canceller;
  texbake_context* const context = canceller.context.get();
  texbake_set_progress(context, report, &canceller);
  for (const Words& options : recipes()) {
    for (const int reports : {0, 1}) {
      CAPTURE(options.front(), reports);
      canceller.reports_left = reports;
      CHECK(bake_png(canceller.context, options).status == TEXBAKE_CANCELLED);
      CHECK((reports > 0 || canceller.last_share == 0));
      CHECK(bake_png(canceller.context, options).status == TEXBAKE_CANCELLED);
      CHECK(texbake_error_code(context) == std::string("cancelled"));
      texbake_set_cancelled(context, 0);
    }
  }
  CHECK(bake_png(canceller.context, recipes().front()).status == TEXBAKE_OK);
}

}  // namespace
}  // namespace texbake::test
