#ifndef _WIN32
#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <optional>
#include <system_error>
#include <utility>

#include "files.h"
#include "platform.h"
#include "texbake/error.h"
#include "texbake/text.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;

std::atomic<int> named_temporaries = 0;
std::atomic<int> pending_signal = 0;

void end_if_interrupted() {
  if (pending_signal == 0 || named_temporaries > 0) return;
  std::signal(pending_signal, SIG_DFL);
  std::raise(pending_signal);
}

void on_interrupt(int signal) {
  pending_signal = signal;
  end_if_interrupted();
}

template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

/// A file without a name vanishes even if the process is killed. Not every file system has them.
int open_nameless([[maybe_unused]] const fs::path& folder) {
#ifdef O_TMPFILE
  if (access("/proc/self/fd", F_OK) == 0) return open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode);
#endif
  return -1;
}

int link_nameless(int descriptor, const fs::path& name) {
  return linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", descriptor).c_str(), AT_FDCWD, name.c_str(),
                AT_SYMLINK_FOLLOW);
}

struct Destination {
  fs::path path;
  /// Set if the links lead to one of the program's own descriptors.
  std::optional<int> descriptor;
};

Destination follow_links(const fs::path& path) {
  constexpr int kMostLinks = 40;
  fs::path at = fs::absolute(path);
  for (int links = 0; links < kMostLinks; ++links) {
    const std::string name = at.filename().string();
    int number = 0;
    const bool is_number =
        !name.empty() && std::from_chars(name.data(), &name.back() + 1, number).ptr == &name.back() + 1;
    std::error_code absent;
    if (is_number && fs::equivalent(at.parent_path(), "/dev/fd", absent)) return {at, number};
    if (!fs::is_symlink(at, absent)) break;
    at = at.parent_path() / fs::read_symlink(at);
  }
  return {at};
}

/// Makes an interrupt wait for temporary files to go, and a file size limit fail a write instead of ending the run.
void set_up_signals() {
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    if (std::signal(signal, on_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

/// Has the allocator keep freed memory for the next band or file, since fresh pages cost more than filling them.
void set_up_allocator() {
#ifdef __GLIBC__
  // Each thread may keep this much, so it is no more than a few bands.
  constexpr int kLargestKept = 4 << 20, kMostKept = 8 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargestKept);
  mallopt(M_TRIM_THRESHOLD, kMostKept);
#endif
}

}  // namespace

void set_up_process() {
  set_up_signals();
  set_up_allocator();
}

std::vector<std::string> command_words(int argc, char** argv) {
  return argc > 0 ? std::vector<std::string>(argv, argv + argc) : std::vector<std::string>(1);
}

File open_file(const fs::path& path, const char* mode) { return {std::fopen(path.c_str(), mode), std::fclose}; }

File open_temporary_file() { return {std::tmpfile(), std::fclose}; }

std::string real_path(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored).string();
}

std::string comparable_name(const fs::path& path) {
#ifdef __APPLE__
  return to_lower(path.string());
#else
  return path.string();
#endif
}

void check_path_is_supported(const std::string& /*text*/) {}

size_t read_at(std::FILE* file, size_t position, MutableBytes bytes) {
  size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count =
        checked(pread(fileno(file), &bytes[done], bytes.size() - done, static_cast<off_t>(position + done)));
    if (count == 0) break;
    done += count;
  }
  return done;
}

void* module_function(const std::string& module, const char* name) {
  void* loaded = dlopen((module + ".so").c_str(), RTLD_NOW);
  if (void* function = loaded != nullptr ? dlsym(loaded, name) : nullptr) return function;
  throw Error(
      Code::CannotRead,
      phrase("the reader for this kind of file cannot be loaded: {}", dlerror()),  // NOLINT(concurrency-mt-unsafe)
      "install the library that it names, or texbake whole, with its folder lib/texbake");
}

void print_to_stderr(const std::string& text) { std::fputs(text.c_str(), stderr); }

bool stderr_is_terminal() { return isatty(STDERR_FILENO) != 0; }

bool names_open_stream(const fs::path& path) { return follow_links(path).descriptor.has_value(); }

bool names_standard_output(const fs::path& path) { return follow_links(path).descriptor == STDOUT_FILENO; }

bool touch(const fs::path& path) { return utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0; }

bool expands_to_other_files(const std::string& name) {
  glob_t found = {};
  const bool expands =
      glob(name.c_str(), GLOB_TILDE, nullptr, &found) == 0 && (found.gl_pathc > 1 || found.gl_pathv[0] != name);
  globfree(&found);
  return expands;
}

PendingFile::PendingFile(const fs::path& path) {
  const Destination destination = follow_links(path);
  if (destination.descriptor) {
    // Opening it anew would start at its beginning, even if the shell had opened it to append.
    descriptor_ = checked(fcntl(*destination.descriptor, F_DUPFD_CLOEXEC, 0));
    return;
  }
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = checked(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return;
  }
  if (!exists && errno == ELOOP) checked(-1);
  // A link stays a link: the file that it points to is replaced, or made.
  path_ = destination.path;
  descriptor_ = open_nameless(path_.parent_path());
  is_nameless_ = descriptor_ >= 0;
  if (!is_nameless_) {
    claim_temporary_name();
    descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
    if (descriptor_ < 0) --named_temporaries;
    checked(descriptor_);
  }
  if (exists) fchmod(descriptor_, old.st_mode & 0777);
}

PendingFile::~PendingFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  --named_temporaries;
  end_if_interrupted();
}

void PendingFile::claim_temporary_name() {
  temporary_ = path_.parent_path() / fmt::format(".texbake-{}.tmp", random_name());
  ++named_temporaries;
}

void PendingFile::write(Bytes bytes) const {
  while (!bytes.empty()) bytes = bytes.subspan(checked(::write(descriptor_, bytes.data(), bytes.size())));
}

void PendingFile::commit() {
  // Linking cannot replace a file, so that takes a temporary name after all.
  if (is_nameless_ && link_nameless(descriptor_, path_) != 0) {
    claim_temporary_name();
    checked(link_nameless(descriptor_, temporary_));
  }
  checked(close(std::exchange(descriptor_, -1)));
  if (!temporary_.empty()) checked(rename(temporary_.c_str(), path_.c_str()));
}

}  // namespace texbake::cli
#endif
