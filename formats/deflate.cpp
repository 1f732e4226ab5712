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

Buffer deflate_quickly(Bytes bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> deflater(
      libdeflate_alloc_compressor(1), libdeflate_free_compressor);
  if (deflater == nullptr) throw std::bad_alloc();
  const Buffer stream(libdeflate_zlib_compress_bound(deflater.get(), bytes.size()));
  return stream.first(
      libdeflate_zlib_compress(deflater.get(), bytes.data(), bytes.size(), stream.data(), stream.size()));
}

}  // namespace texbake
