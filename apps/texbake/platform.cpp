#include "platform.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <random>
#include <system_error>
#include <utility>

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

}  // namespace

void set_up_signals() {
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    if (std::signal(signal, on_interrupt) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

bool stderr_is_terminal() { return isatty(STDERR_FILENO) != 0; }

PendingFile::PendingFile(const fs::path& path) : path_(path) {
  struct stat old = {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = checked(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    return;
  }
  if (!exists && errno == ELOOP) checked(-1);
  // A link stays a link: the file that it points to is replaced, or made.
  for (path_ = fs::absolute(path); fs::is_symlink(path_);) path_ = path_.parent_path() / fs::read_symlink(path_);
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
  thread_local std::random_device random;
  temporary_ = path_.parent_path() / fmt::format(".texbake-{:08x}{:08x}.tmp", random(), random());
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
