#pragma once

// All that the program needs beyond standard C++. Porting it means writing platform.cpp again.

#include <cstdio>
#include <filesystem>
#include <string>

#include "texbake/buffer.h"

namespace texbake::cli {

/// Makes an interrupt wait for temporary files to go, and a file size limit fail a write instead of ending the run.
void set_up_signals();

/// Has the allocator keep freed memory for the next band or file, since fresh pages cost more than filling them.
void set_up_allocator();

/// Reads from a position without moving the file's own, so that several threads can at once. Returns how many bytes
/// there were. Throws std::system_error.
size_t read_at(std::FILE* file, size_t position, MutableBytes bytes);

bool stderr_is_terminal();

/// Loads one of the program's modules for good, and finds a function in it. Throws Error if either is missing.
void* module_function(const std::string& module, const char* name);

/// Sixteen hexadecimal digits that no other run will choose.
std::string random_name();

/// Whether the path is a name for a stream that the program has open, as /dev/stdout is.
bool names_open_stream(const std::filesystem::path& path);
bool names_standard_output(const std::filesystem::path& path);

/// Sets a file's time to now. Unlike setting it to a given time, that needs only the right to write the file.
bool touch(const std::filesystem::path& path);

/// Whether a shell or Make would take the name for a wildcard or a home folder that stands for other files.
bool expands_to_other_files(const std::string& name);

/// A file that takes the place of `path` only on commit. Until then, and after any failure or kill, what was there
/// stays whole. A device, a pipe or an open stream is written directly. Throws std::system_error.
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
