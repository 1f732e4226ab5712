#ifdef _WIN32
#include <fcntl.h>
#include <fmt/core.h>
#include <io.h>
#include <windows.h>
// It needs windows.h first.
#include <shellapi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <utility>

#include "files.h"
#include "platform.h"
#include "texbake/error.h"

namespace texbake::cli {
namespace {

namespace fs = std::filesystem;

/// Windows counts a transfer's bytes in 32 bits, and network drives refuse very large ones.
constexpr size_t kMostBytesAtOnce = size_t{16} << 20;

[[noreturn]] void throw_last_error() {
  throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
}

void check(BOOL succeeded) {
  if (succeeded == FALSE) throw_last_error();
}

std::string as_utf8(const wchar_t* text) {
  const int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, nullptr, 0, nullptr, nullptr);
  std::string bytes(size - 1, '\0');
  WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes.data(), size, nullptr, nullptr);
  return bytes;
}

/// For the functions that fill a buffer with a path, and return its length. Empty if that fails.
template <class Fill>
std::wstring path_from(Fill fill) {
  std::wstring path(fill(nullptr, 0), L'\0');
  const DWORD length = fill(path.data(), static_cast<DWORD>(path.size()));
  return length < path.size() ? path.substr(0, length) : L"";
}

/// The full path, in the form that has no limit of 260 characters.
std::wstring unlimited(const fs::path& path) {
  const std::wstring full =
      path_from([&](wchar_t* buffer, DWORD size) { return GetFullPathNameW(path.c_str(), size, buffer, nullptr); });
  if (full.empty() || full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) return path.native();
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

/// Null if it fails. Others may go on using the file.
HANDLE open_handle(const std::wstring& path, DWORD access, DWORD disposition, DWORD flags = FILE_ATTRIBUTE_NORMAL) {
  HANDLE handle = CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              disposition, flags, nullptr);
  return handle != INVALID_HANDLE_VALUE ? handle : nullptr;
}

/// While this is on, the file goes with its handle, even if the process is killed.
BOOL set_vanishing(HANDLE file, bool vanishes) {
  FILE_DISPOSITION_INFO disposition = {static_cast<BOOLEAN>(vanishes)};
  return SetFileInformationByHandle(file, FileDispositionInfo, &disposition, sizeof disposition);
}

/// A file cannot be replaced while it is open, and virus scanners and editors open each new one for a moment.
void replace_patiently(const fs::path& from, const fs::path& to) {
  constexpr DWORD kLongestPauseMs = 512;
  for (DWORD pause = 1; MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) == FALSE; pause *= 2) {
    const bool may_be_in_use = GetLastError() == ERROR_SHARING_VIOLATION || GetLastError() == ERROR_ACCESS_DENIED;
    if (!may_be_in_use || pause > kLongestPauseMs) throw_last_error();
    Sleep(pause);
  }
}

/// The code page belongs to the console, which outlives the program, so it is put back.
void show_utf8_in_console() {
  static const UINT before = GetConsoleOutputCP();
  if (before == CP_UTF8 || SetConsoleOutputCP(CP_UTF8) == FALSE) return;
  std::atexit([] { SetConsoleOutputCP(before); });
  SetConsoleCtrlHandler(
      [](DWORD /*event*/) -> BOOL {
        SetConsoleOutputCP(before);
        return FALSE;
      },
      TRUE);
}

}  // namespace

void set_up_process() {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  show_utf8_in_console();
}

std::vector<std::string> command_words(int /*argc*/, char** /*argv*/) {
  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&LocalFree)> wide(CommandLineToArgvW(GetCommandLineW(), &count), LocalFree);
  std::vector<std::string> words(std::max(count, 1));
  std::transform(wide.get(), wide.get() + count, words.begin(), as_utf8);
  return words;
}

File open_file(const fs::path& path, const char* mode) {
  return {_wfopen(unlimited(path).c_str(), std::wstring(mode, mode + std::strlen(mode)).c_str()), std::fclose};
}

/// MinGW's std::tmpfile uses the drive's top folder, where only administrators may write. D deletes it on closing.
File open_temporary_file() {
  const fs::path folder = path_from([](wchar_t* buffer, DWORD size) { return GetTempPathW(size, buffer); });
  return open_file(folder / ("texbake-" + random_name()), "w+bD");
}

size_t read_at(std::FILE* file, size_t position, MutableBytes bytes) {
  auto* const handle = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file)));
  size_t done = 0;
  while (done < bytes.size()) {
    OVERLAPPED place = {};
    place.Offset = static_cast<DWORD>(position + done);
    place.OffsetHigh = static_cast<DWORD>((position + done) >> 32);
    const auto wanted = static_cast<DWORD>(std::min(bytes.size() - done, kMostBytesAtOnce));
    DWORD count = 0;
    if (ReadFile(handle, &bytes[done], wanted, &count, &place) == FALSE && GetLastError() != ERROR_HANDLE_EOF)
      throw_last_error();
    if (count == 0) break;
    done += count;
  }
  return done;
}

/// MinGW's std::filesystem does not see links.
std::string real_path(const fs::path& path) {
  HANDLE handle = open_handle(unlimited(path), 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (handle == nullptr) return "";
  std::wstring real =
      path_from([&](wchar_t* buffer, DWORD size) { return GetFinalPathNameByHandleW(handle, buffer, size, 0); });
  CloseHandle(handle);
  std::replace(real.begin(), real.end(), L'\\', L'/');
  return as_utf8(real.c_str());
}

std::string comparable_name(const fs::path& path) {
  std::wstring name = fs::path(path).make_preferred().native();
  const auto length = static_cast<int>(name.size());
  LCMapStringEx(LOCALE_NAME_INVARIANT, LCMAP_UPPERCASE, name.data(), length, name.data(), length, nullptr, nullptr, 0);
  return as_utf8(name.c_str());
}

void check_path_is_supported([[maybe_unused]] const std::string& text) {
#ifdef __GLIBCXX__
  // GCC's library reads \\server\share as the folder \server\share of the current drive.
  if (text.find_first_not_of("/\\") != 2) return;
  throw UsageError(fmt::format(
      "{}: this texbake needs a drive letter in such a path; give a network share one with 'net use' or 'pushd'",
      text));
#endif
}

void print_to_stderr(const std::string& text) {
  _write(_fileno(stderr), text.data(), static_cast<unsigned>(text.size()));
}

bool stderr_is_terminal() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) != FALSE &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != FALSE;
}

bool names_open_stream(const fs::path& /*path*/) { return false; }

bool names_standard_output(const fs::path& /*path*/) { return false; }

bool touch(const fs::path& path) {
  HANDLE file = open_handle(unlimited(path), FILE_WRITE_ATTRIBUTES, OPEN_EXISTING);
  if (file == nullptr) return false;
  FILETIME now;
  GetSystemTimeAsFileTime(&now);
  const bool succeeded = SetFileTime(file, nullptr, nullptr, &now) != FALSE;
  CloseHandle(file);
  return succeeded;
}

/// No name has * or ?, and Make's other patterns are not worth a search.
bool expands_to_other_files(const std::string& /*name*/) { return false; }

PendingFile::PendingFile(const fs::path& path) : path_(unlimited(path)) {
  if (HANDLE old = open_handle(path_.native(), GENERIC_WRITE, OPEN_EXISTING)) {
    if (GetFileType(old) != FILE_TYPE_DISK) {
      handle_ = old;
      return;
    }
    // A link stays a link: the file that it points to is replaced.
    const bool is_link = (GetFileAttributesW(path_.c_str()) & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
    const auto target = [&](wchar_t* buffer, DWORD size) { return GetFinalPathNameByHandleW(old, buffer, size, 0); };
    if (is_link) path_ = path_from(target);
    CloseHandle(old);
  }
  const std::wstring folder = path_.native().substr(0, path_.native().rfind(L'\\') + 1);
  temporary_ = fs::path(folder).concat(fmt::format(".texbake-{}.tmp", random_name()));
  handle_ = open_handle(temporary_.native(), GENERIC_WRITE | DELETE, CREATE_NEW);
  if (handle_ == nullptr) throw_last_error();
  check(set_vanishing(handle_, true));
}

PendingFile::~PendingFile() {
  if (handle_ != nullptr) CloseHandle(handle_);
  if (!temporary_.empty()) DeleteFileW(temporary_.c_str());
}

void PendingFile::write(Bytes bytes) const {
  for (DWORD count = 0; !bytes.empty(); bytes = bytes.subspan(count)) {
    const auto offered = static_cast<DWORD>(std::min(bytes.size(), kMostBytesAtOnce));
    check(WriteFile(handle_, bytes.data(), offered, &count, nullptr));
  }
}

void PendingFile::commit() {
  if (temporary_.empty()) return;
  check(set_vanishing(handle_, false));
  check(CloseHandle(std::exchange(handle_, nullptr)));
  replace_patiently(temporary_, path_);
  temporary_.clear();
}

}  // namespace texbake::cli
#endif
