#include "deflate.h"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>

namespace texbake {

Inflater::Inflater(std::span<const Bytes> pieces, bool has_zlib_header)
    : state_(std::make_unique_for_overwrite<inflate_state>()), pieces_(pieces) {
  isal_inflate_init(state_.get());
  state_->crc_flag = has_zlib_header ? ISAL_ZLIB : ISAL_DEFLATE;
}

Inflater::~Inflater() = default;

size_t Inflater::inflate_into(MutableBytes output) {
  // ISA-L counts in 32 bits.
  constexpr size_t kMostAtOnce = size_t{1} << 30;
  size_t done = 0;
  while (done < output.size() && !has_failed_ && state_->block_state != ISAL_BLOCK_FINISH) {
    for (; unread_.empty() && !pieces_.empty(); pieces_ = pieces_.subspan(1)) unread_ = pieces_.front();
    const size_t offered = std::min(unread_.size(), kMostAtOnce);
    const size_t room = std::min(output.size() - done, kMostAtOnce);
    state_->next_in = const_cast<uint8_t*>(unread_.data());
    state_->avail_in = offered;
    state_->next_out = &output[done];
    state_->avail_out = room;
    const int status = isal_inflate(state_.get());
    const bool is_stuck =
        state_->avail_in == offered && state_->avail_out == room && state_->block_state != ISAL_BLOCK_FINISH;
    has_failed_ = status != ISAL_DECOMP_OK || is_stuck;
    unread_ = unread_.subspan(offered - std::min<size_t>(offered, state_->avail_in));
    if (!has_failed_) done += room - state_->avail_out;
  }
  total_ += done;
  return done;
}

Inflater::End Inflater::finish() {
  const size_t expected = total_;
  const size_t most = expected + expected / 4 + (64 << 10);
  std::array<uint8_t, 4096> surplus;
  while (total_ < most && fill(surplus)) {
  }
  if (has_failed_ || state_->block_state != ISAL_BLOCK_FINISH) return End::Corrupt;
  return total_ == expected ? End::Sound : End::Surplus;
}

bool inflate_exactly(Bytes stream, MutableBytes output) {
  Inflater inflater({&stream, 1}, true);
  return inflater.fill(output) && inflater.finish() == Inflater::End::Sound;
}

}  // namespace texbake
