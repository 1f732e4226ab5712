#ifdef TEXBAKE_WITH_ISAL
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <stdexcept>

#include "deflate.h"

namespace texbake::deflate_library {
namespace {

class IsalDecoder : public Decoder {
 public:
  explicit IsalDecoder(bool has_zlib_header) {
    isal_inflate_init(&state_);
    state_.crc_flag = has_zlib_header ? ISAL_ZLIB : ISAL_DEFLATE;
  }

  Status step(Bytes& input, MutableBytes& output) override {
    state_.next_in = const_cast<uint8_t*>(input.data());
    state_.avail_in = input.size();
    state_.next_out = output.data();
    state_.avail_out = output.size();
    if (isal_inflate(&state_) != ISAL_DECOMP_OK) return Status::Corrupt;
    input = input.last(std::min<size_t>(input.size(), state_.avail_in));
    output = output.last(state_.avail_out);
    return state_.block_state == ISAL_BLOCK_FINISH ? Status::Ended : Status::Going;
  }

 private:
  inflate_state state_;
};

}  // namespace

std::unique_ptr<Decoder> make_decoder(bool has_zlib_header) { return std::make_unique<IsalDecoder>(has_zlib_header); }

size_t deflate_alone(Bytes input, bool is_last, MutableBytes output) {
  const Buffer tables(ISAL_DEF_LVL1_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->level_buf = tables.data();
  stream->level_buf_size = tables.size();
  stream->flush = is_last ? NO_FLUSH : FULL_FLUSH;
  stream->end_of_stream = is_last ? 1 : 0;
  stream->next_in = const_cast<uint8_t*>(input.data());
  stream->avail_in = input.size();
  stream->next_out = output.data();
  stream->avail_out = output.size();
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::logic_error("deflate needed more room than it can");
  return stream->total_out;
}

uint32_t crc32(Bytes bytes, uint32_t before) { return crc32_gzip_refl(before, bytes.data(), bytes.size()); }

uint32_t adler32(Bytes bytes) { return isal_adler32(1, bytes.data(), bytes.size()); }

}  // namespace texbake::deflate_library
#endif
