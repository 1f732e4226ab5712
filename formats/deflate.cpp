#include "deflate.h"

#include <libdeflate.h>

#include <memory>
#include <new>

namespace texbake {

bool inflate_exactly(Bytes stream, MutableBytes output, bool has_zlib_header) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (inflater == nullptr) throw std::bad_alloc();
  const auto inflate = has_zlib_header ? libdeflate_zlib_decompress : libdeflate_deflate_decompress;
  return inflate(inflater.get(), stream.data(), stream.size(), output.data(), output.size(), nullptr) ==
         LIBDEFLATE_SUCCESS;
}

}  // namespace texbake
