#include "images/exr_context.h"

#include <algorithm>
#include <new>

#include "byte_io.h"
#include "texbake/error.h"

namespace texbake {
namespace {

/// OpenEXR wants a name, though it opens no file.
constexpr const char* kName = "memory";

exr_context_initializer_t settings_for(void* file) {
  exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
  settings.user_data = file;
  // The default prints every error.
  settings.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
  return settings;
}

int64_t read_at(exr_const_context_t /*context*/, void* input, void* buffer, uint64_t size, uint64_t offset,
                exr_stream_error_func_ptr_t /*report*/) {
  const Bytes file = *static_cast<Bytes*>(input);
  const Bytes rest = file.subspan(std::min<uint64_t>(offset, file.size()));
  const size_t count = std::min<uint64_t>(size, rest.size());
  std::copy_n(rest.data(), count, static_cast<uint8_t*>(buffer));
  return static_cast<int64_t>(count);
}

int64_t write_at(exr_const_context_t /*context*/, void* output, const void* bytes, uint64_t size, uint64_t offset,
                 exr_stream_error_func_ptr_t /*report*/) {
  auto& file = *static_cast<std::vector<uint8_t>*>(output);
  try {
    file.resize(std::max<size_t>(file.size(), offset + size));
  } catch (const std::bad_alloc&) {
    return -1;  // An exception must not pass through C.
  }
  std::copy_n(static_cast<const uint8_t*>(bytes), size, file.data() + offset);
  return static_cast<int64_t>(size);
}

}  // namespace

void check_exr(exr_result_t result) {
  switch (result) {
    case EXR_ERR_SUCCESS: return;
    case EXR_ERR_OUT_OF_MEMORY:
    case EXR_ERR_WRITE_IO: throw std::bad_alloc();
    case EXR_ERR_READ_IO: throw_truncated(kExrKind);
    case EXR_ERR_BAD_CHUNK_LEADER: throw_damaged(kExrKind, "it is truncated, or a part of the picture is missing");
    case EXR_ERR_CORRUPT_CHUNK:
      throw_damaged(kExrKind, "its image data is corrupt, or not of the size that its header states");
    case EXR_ERR_FEATURE_NOT_IMPLEMENTED:
      throw_unsupported(kExrKind, "a compression that this version of OpenEXR lacks");
    default: throw_damaged(kExrKind, "it is truncated, or its header is invalid");
  }
}

ExrContext::ExrContext(Bytes file) : input_(file) {
  exr_context_initializer_t settings = settings_for(&input_);
  settings.read_fn = read_at;
  settings.size_fn = [](exr_const_context_t, void* input) -> int64_t {
    return std::ssize(*static_cast<Bytes*>(input));
  };
  // Otherwise the library would guess at what a damaged file lacks.
  settings.flags = EXR_CONTEXT_FLAG_DISABLE_CHUNK_RECONSTRUCTION;
  check_exr(exr_start_read(&context_, kName, &settings));
}

ExrContext::ExrContext(std::vector<uint8_t>& file) {
  exr_context_initializer_t settings = settings_for(&file);
  settings.write_fn = write_at;
  check_exr(exr_start_write(&context_, kName, EXR_WRITE_FILE_DIRECTLY, &settings));
}

}  // namespace texbake
