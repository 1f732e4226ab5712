#include "deflate.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>
#include <new>

namespace texbake {

namespace {

/// Without a place for the size, the stream must fill `output`.
bool inflate(Bytes stream, MutableBytes output, bool has_zlib_header, size_t* size) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (inflater == nullptr) throw std::bad_alloc();
  const auto run = has_zlib_header ? libdeflate_zlib_decompress : libdeflate_deflate_decompress;
  return run(inflater.get(), stream.data(), stream.size(), output.data(), output.size(), size) == LIBDEFLATE_SUCCESS;
}

}  // namespace

bool inflate_exactly(Bytes stream, MutableBytes output, bool has_zlib_header) {
  return inflate(stream, output, has_zlib_header, nullptr);
}

bool inflate_start(Bytes stream, MutableBytes output, bool has_zlib_header) {
  // libdeflate cannot stop early, and the checksum covers the surplus too.
  const Buffer whole(output.size() + output.size() / 4 + (64 << 10));
  size_t size = 0;
  if (!inflate(stream, whole.bytes(), has_zlib_header, &size) || size < output.size()) return false;
  std::copy_n(whole.data(), output.size(), output.data());
  return true;
}

}  // namespace texbake
