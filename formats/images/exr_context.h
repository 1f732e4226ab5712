#pragma once

// OpenEXR's C library over memory. Unlike its C++ one, it checks that a chunk expands to its full size, works on our
// threads, and adds almost nothing to the program's start.

#include <openexr.h>

#include <string_view>
#include <vector>

#include "texbake/buffer.h"

namespace texbake {

inline constexpr std::string_view kExrKind = "EXR";
/// The files that we write have only this one.
inline constexpr int kExrPart = 0;

/// Throws Error, or std::bad_alloc, unless the call succeeded.
void check_exr(exr_result_t result);

class ExrContext {
 public:
  /// Parses the header. `file` must outlive the context.
  explicit ExrContext(Bytes file);
  /// Starts a file, which is whole once the context is gone.
  explicit ExrContext(std::vector<uint8_t>& file);
  ExrContext(const ExrContext&) = delete;
  ExrContext& operator=(const ExrContext&) = delete;
  ~ExrContext() { exr_finish(&context_); }

  exr_context_t get() const { return context_; }

 private:
  Bytes input_;
  exr_context_t context_ = nullptr;
};

}  // namespace texbake
