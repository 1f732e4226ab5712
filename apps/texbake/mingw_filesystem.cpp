// Mends two faults of std::filesystem in MinGW's GCC, wherever the program uses it. The linker sends the library's
// calls here: see CMakeLists.txt.

#ifdef TEXBAKE_CODECVT_IN
#include <dirent.h>
#include <windows.h>

#include <cerrno>
#include <cstdlib>
#include <locale>
#include <string>

/// GCC 12 gives a path's text as UTF-8, but takes it byte by byte as Latin-1. This stands for the do_in of
/// std::codecvt<wchar_t, char>, which paths call with whole names and room for as many characters as there are bytes.
std::codecvt_base::result widen_utf8(const void* facet, std::mbstate_t& state, const char* from, const char* from_end,
                                     const char*& from_next, wchar_t* to, wchar_t* to_end,
                                     wchar_t*& to_next) asm("__wrap_" TEXBAKE_CODECVT_IN);

std::codecvt_base::result widen_utf8(const void* /*facet*/, std::mbstate_t& /*state*/, const char* from,
                                     const char* from_end, const char*& from_next, wchar_t* to, wchar_t* to_end,
                                     wchar_t*& to_next) {
  const int count =
      MultiByteToWideChar(CP_UTF8, 0, from, static_cast<int>(from_end - from), to, static_cast<int>(to_end - to));
  from_next = from_end;
  to_next = to + count;
  return count > 0 || from == from_end ? std::codecvt_base::ok : std::codecvt_base::error;
}

/// MinGW's own copies the path to a buffer of 260 characters, and lists nothing if it does not fit.
extern "C" _WDIR* __wrap__wopendir(const wchar_t* path) {
  const DWORD attributes = GetFileAttributesW(path);
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0) {
    errno = attributes == INVALID_FILE_ATTRIBUTES ? ENOENT : ENOTDIR;
    return nullptr;
  }
  std::wstring pattern = path;
  pattern += pattern.find_last_of(L"/\\:") == pattern.size() - 1 ? L"*" : L"\\*";
  // The name continues beyond the struct, and _wclosedir frees both.
  auto* const listing = static_cast<_WDIR*>(std::calloc(1, sizeof(_WDIR) + pattern.size() * sizeof(wchar_t)));
  if (listing == nullptr) return nullptr;
  listing->dd_handle = -1;
  pattern.copy(listing->dd_name, pattern.size());
  return listing;
}
#endif
