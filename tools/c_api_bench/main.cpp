// Times bakes through the C API beside the C++ library, and how long a cancelled one takes to return.
//
// Usage: c_api_bench IMAGE THREADS OPTIONS..., where each OPTIONS is such as encoder=bc7,quality=9,mipmaps=true

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iterator>
#include <thread>

#include "texbake.h"
#include "texbake/formats/bake_files.h"
#include "texbake/formats/image_file.h"
#include "texbake/options.h"
#include "texbake/parse.h"
#include "texbake/text.h"
#include "texbake/threads.h"

namespace {

using namespace texbake;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

/// A bake that takes longer is only cancelled, at moments up to this.
constexpr Milliseconds kLongest(1500);

template <class Work>
Milliseconds time_of(const Work& work) {
  const Clock::time_point start = Clock::now();
  work();
  return Clock::now() - start;
}

class Trial {
 public:
  Trial(Image image, int threads, std::string_view list) : image_(std::move(image)), jobs_(thread_pool(threads)) {
    std::vector<Option> options;
    for (const std::string_view word : split(list, ',')) {
      words_.emplace_back(word);
      options.push_back({std::string(split(word, '=').front()), std::string(split(word, '=').back())});
    }
    recipe_ = recipe_from(options);
    const texbake_threads own = {threads};
    texbake_create(&own, &context_);
  }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { texbake_destroy(context_); }

  void bake_in_cpp() const {
    with_job_system(jobs_, [&] {
      const bool has_files = recipe_.format || recipe_.target != nullptr;
      const Baked baked = Baker({{image_}}, has_files ? all_headers() : Headers()).bake(recipe_);
      if (has_files) write_output(baked.textures.front(), baked.plan.outputs.front());
    });
  }

  void bake_in_c() const {
    constexpr std::array kSamples = {TEXBAKE_U8, TEXBAKE_U16, TEXBAKE_F32};
    const texbake_layout layout = {image_.width(), image_.height(), image_.channels(),
                                   kSamples[static_cast<size_t>(image_.type())], image_.pitch()};
    const texbake_input input = {nullptr, image_.row(0), image_.pitch() * image_.height(), &layout};
    std::vector<const char*> options(words_.size() + 1);
    std::transform(words_.begin(), words_.end(), options.begin(), [](const std::string& w) { return w.c_str(); });
    texbake_result* result = nullptr;
    const texbake_status status = texbake_bake(context_, &input, 1, options.data(), &result);
    texbake_free_result(result);
    if (status != TEXBAKE_OK && status != TEXBAKE_CANCELLED) throw Error(texbake_error_message(context_));
  }

  /// From the cancellation to the return. Negative if the bake ended first.
  Milliseconds wait_after_cancelling(Milliseconds delay) const {
    std::thread canceller([&] {
      std::this_thread::sleep_for(delay);
      texbake_set_cancelled(context_, 1);
    });
    const Milliseconds taken = time_of([&] { bake_in_c(); });
    canceller.join();
    texbake_set_cancelled(context_, 0);
    return taken - delay;
  }

 private:
  Image image_;
  JobSystem jobs_;
  std::vector<std::string> words_;
  Recipe recipe_;
  texbake_context* context_ = nullptr;
};

void measure(const Trial& trial, std::string_view name) {
  constexpr int kMoments = 6;
  Milliseconds longest_wait = trial.wait_after_cancelling(kLongest);
  const Milliseconds length = kLongest + std::min(longest_wait, Milliseconds(0));
  for (int i = 1; i < kMoments; ++i)
    longest_wait = std::max(longest_wait, trial.wait_after_cancelling(length * i * i / (kMoments * kMoments)));
  fmt::print("{}: cancelled within {:.0f} ms", name, longest_wait.count());
  Milliseconds in_c = kLongest;
  Milliseconds in_cpp = kLongest;
  const int rounds = static_cast<int>(kLongest / length / 2);
  for (int round = 0; round < rounds; ++round) {
    in_c = std::min(in_c, time_of([&] { trial.bake_in_c(); }));
    in_cpp = std::min(in_cpp, time_of([&] { trial.bake_in_cpp(); }));
  }
  if (rounds > 0) fmt::print("; C {:.3f} ms, C++ {:.3f} ms, ratio {:.3f}", in_c.count(), in_cpp.count(), in_c / in_cpp);
  fmt::print("\n");
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw UsageError("Usage: c_api_bench IMAGE THREADS OPTIONS...");
  std::ifstream stream(argv[1], std::ios::binary);
  const Image image = read_image(std::vector<uint8_t>(std::istreambuf_iterator<char>(stream), {}));
  for (int i = 3; i < argc; ++i) measure(Trial(image, parse_int(argv[2], 1, 1024), argv[i]), argv[i]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
