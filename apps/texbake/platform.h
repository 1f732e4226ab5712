#pragma once

// All that the program needs beyond standard C++. Porting it means writing platform.cpp again.

#include <filesystem>

#include "texbake/buffer.h"

namespace texbake::cli {

/// Makes an interrupt wait for temporary files to go, and a file size limit fail a write instead of ending the run.
void set_up_signals();

bool stderr_is_terminal();

/// A file that takes the place of `path` only on commit. Until then, and after any failure or kill, what was there
/// stays whole. A device or pipe is written directly. Throws std::system_error.
class PendingFile {
 public:
  explicit PendingFile(const std::filesystem::path& path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  void write(Bytes bytes) const;
  void commit();

 private:
  void claim_temporary_name();

  std::filesystem::path path_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  bool is_nameless_ = false;
};

}  // namespace texbake::cli
