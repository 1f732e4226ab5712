#ifndef TEXBAKE_WITH_ISAL
#include <zlib-ng.h>

#include <new>
#include <stdexcept>

#include "deflate.h"

namespace texbake::deflate_library {
namespace {

/// A negative size of window means a stream without zlib's header and checksum.
constexpr int kWindowBits = 15;

void point_at(zng_stream& stream, Bytes input, MutableBytes output) {
  stream.next_in = input.data();
  stream.avail_in = static_cast<uint32_t>(input.size());
  stream.next_out = output.data();
  stream.avail_out = static_cast<uint32_t>(output.size());
}

class ZlibDecoder : public Decoder {
 public:
  explicit ZlibDecoder(bool has_zlib_header) {
    if (zng_inflateInit2(&stream_, has_zlib_header ? kWindowBits : -kWindowBits) != Z_OK) throw std::bad_alloc();
  }
  ZlibDecoder(const ZlibDecoder&) = delete;
  ZlibDecoder& operator=(const ZlibDecoder&) = delete;
  ~ZlibDecoder() override { zng_inflateEnd(&stream_); }

  Status step(Bytes& input, MutableBytes& output) override {
    point_at(stream_, input, output);
    const int status = zng_inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    input = input.last(stream_.avail_in);
    output = output.last(stream_.avail_out);
    if (status == Z_STREAM_END) return Status::Ended;
    return status == Z_OK ? Status::Going : Status::Corrupt;
  }

 private:
  zng_stream stream_ = {};
};

}  // namespace

std::unique_ptr<Decoder> make_decoder(bool has_zlib_header) { return std::make_unique<ZlibDecoder>(has_zlib_header); }

size_t deflate_alone(Bytes input, bool is_last, MutableBytes output) {
  // Level 1 has fixed codes, which do little for filtered pixels.
  constexpr int kLevel = 2, kMemoryLevel = 8;
  zng_stream stream = {};
  if (zng_deflateInit2(&stream, kLevel, Z_DEFLATED, -kWindowBits, kMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  point_at(stream, input, output);
  zng_deflate(&stream, is_last ? Z_FINISH : Z_FULL_FLUSH);
  const size_t room_left = stream.avail_out;
  zng_deflateEnd(&stream);
  if (room_left == 0) throw std::logic_error("deflate needed more room than it can");
  return output.size() - room_left;
}

uint32_t crc32(Bytes bytes, uint32_t before) {
  // Given no address, zlib starts a new checksum.
  return bytes.empty() ? before : zng_crc32_z(before, bytes.data(), bytes.size());
}

uint32_t adler32(Bytes bytes) { return zng_adler32_z(1, bytes.data(), bytes.size()); }

}  // namespace texbake::deflate_library
#endif
