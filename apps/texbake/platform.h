#pragma once

// All that the program needs beyond standard C++. platform_posix.cpp and platform_windows.cpp each supply it.
// Text is UTF-8 on Windows too, in std::filesystem::path::string as well.

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "texbake/buffer.h"

namespace texbake::cli {

#ifdef _WIN32
inline constexpr bool kIsWindows = true;
#else
inline constexpr bool kIsWindows = false;
#endif

/// Readies signals, the allocator and the standard streams for a program that writes files.
void set_up_process();

/// The program's name, which may be empty, and its arguments.
std::vector<std::string> command_words(int argc, char** argv);

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// As std::fopen and std::tmpfile.
File open_file(const std::filesystem::path& path, const char* mode);
File open_temporary_file();

/// Reads from a position, whatever the file's own, so that several threads can at once. Returns how many bytes there
/// were. Throws std::system_error.
size_t read_at(std::FILE* file, size_t position, MutableBytes bytes);

/// The same for any two paths that differ only in ways which this system's usual file system ignores: letter case on
/// Windows and macOS, and the kind of slash on Windows.
std::string comparable_name(const std::filesystem::path& path);

/// Where a file or folder really lies, with every link followed and with forward slashes. Empty if there is none.
std::string real_path(const std::filesystem::path& path);

/// Throws UsageError if the text is a path that this build's std::filesystem would take for another.
void check_path_is_supported(const std::string& text);

/// In one piece, which Windows' console needs to make sense of UTF-8. A failure goes unsaid.
void print_to_stderr(const std::string& text);

/// And obeys escape sequences.
bool stderr_is_terminal();

/// Only on Linux. Loads one of the program's modules for good, and finds a function in it. Throws Error if either is
/// missing.
void* module_function(const std::string& module, const char* name);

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
  std::filesystem::path path_;
  std::filesystem::path temporary_;
#ifdef _WIN32
  void* handle_ = nullptr;
#else
  void claim_temporary_name();

  int descriptor_ = -1;
  bool is_nameless_ = false;
#endif
};

}  // namespace texbake::cli
