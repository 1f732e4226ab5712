// Linked with the program's own objects, this makes one step fail once. TEXBAKE_FAIL=STEP:N fails that step's Nth use.
// At the fault and at its exit the program says how often the step was used, so that a test can spread its faults.
// TEXBAKE_KERNEL_FILES names a folder that stands in for /proc and /sys.

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string_view>

#include "texbake/codec.h"
#include "texbake/error.h"
#include "texbake/threads.h"

namespace {

std::atomic<long> uses = 0;
std::atomic<bool> has_started = false;
thread_local bool read_has_failed = false;

bool fails(std::string_view step) {
  static const char* const request = std::getenv("TEXBAKE_FAIL");
  if (!has_started || request == nullptr || !std::string_view(request).starts_with(step)) return false;
  const long use = ++uses;
  if (use != std::strtol(request + step.size() + 1, nullptr, 10)) return false;
  std::fprintf(stderr, "uses: %ld\n", use);
  return true;
}

bool is_in_cache(int descriptor) {
  std::array<char, 4096> path = {};
  const std::string link = "/proc/self/fd/" + std::to_string(descriptor);
  return readlink(link.c_str(), path.data(), path.size() - 1) > 0 &&
         std::string_view(path.data()).find("/.texbake-cache/") != std::string_view::npos;
}

/// BC1, a row of blocks to a task, so that a failure finds other tasks both finished and waiting.
void encode_failing(const texbake::Image& image, const texbake::EncodeSettings& settings,
                    texbake::MutableBytes blocks) {
  const texbake::Codec& bc1 = texbake::codec_named("bc1");
  const size_t row_bytes = bc1.surface_bytes({image.width(), 1});
  texbake::parallel_for(blocks.size() / row_bytes, [&](size_t row) {
    if (fails("encode")) throw texbake::Error("the encoder failed");
    const int top = 4 * static_cast<int>(row);
    bc1.encode(image.crop(0, top, {image.width(), std::min(4, image.height() - top)}), settings,
               blocks.subspan(row * row_bytes, row_bytes));
  });
}

struct Session {
  Session() {
    texbake::register_codec(
        {.name = "failing", .block_bytes = 8, .encode = encode_failing, .decode = texbake::codec_named("bc1").decode});
    has_started = true;
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { std::fprintf(stderr, "uses: %ld\n", uses.load()); }
} const kSession;

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's --wrap sets these names.
extern "C" {

size_t __real_fread(void* data, size_t size, size_t count, std::FILE* file);
size_t __real_fwrite(const void* data, size_t size, size_t count, std::FILE* file);
int __real_ferror(std::FILE* file);
ssize_t __real_write(int descriptor, const void* data, size_t size);
void* __real_malloc(size_t size);
std::FILE* __real_fopen(const char* path, const char* mode);

std::FILE* __wrap_fopen(const char* path, const char* mode) {
  const char* const folder = std::getenv("TEXBAKE_KERNEL_FILES");
  const bool is_kernels = std::string_view(path).starts_with("/proc/") || std::string_view(path).starts_with("/sys/");
  return __real_fopen(folder != nullptr && is_kernels ? (std::string(folder) + path).c_str() : path, mode);
}

size_t __wrap_fread(void* data, size_t size, size_t count, std::FILE* file) {
  read_has_failed = fails("read");
  const size_t done = __real_fread(data, size, read_has_failed ? count / 2 : count, file);
  if (read_has_failed) errno = EIO;
  return done;
}

int __wrap_ferror(std::FILE* file) { return read_has_failed ? 1 : __real_ferror(file); }

size_t __wrap_fwrite(const void* data, size_t size, size_t count, std::FILE* file) {
  if (file != stdout || !fails("report")) return __real_fwrite(data, size, count, file);
  errno = ENOSPC;
  return 0;
}

ssize_t __wrap_write(int descriptor, const void* data, size_t size) {
  if (!fails(is_in_cache(descriptor) ? "cache" : "write")) return __real_write(descriptor, data, size);
  __real_write(descriptor, data, size / 2);
  errno = ENOSPC;
  return -1;
}

void* __wrap_malloc(size_t size) { return fails("pixels") ? nullptr : __real_malloc(size); }
}

void* operator new(size_t size) {
  void* memory = fails("allocate") ? nullptr : __real_malloc(size + (size == 0 ? 1 : 0));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
