#include "deflate.h"

#include <algorithm>
#include <array>

namespace texbake {

Inflater::Inflater(std::span<const Bytes> pieces, bool has_zlib_header)
    : decoder_(deflate_library::make_decoder(has_zlib_header)), pieces_(pieces) {}

Inflater::~Inflater() = default;

size_t Inflater::inflate_into(MutableBytes output) {
  using Status = deflate_library::Decoder::Status;
  constexpr size_t kMostAtOnce = size_t{1} << 30;
  size_t done = 0;
  while (done < output.size() && !has_failed_ && !has_ended_) {
    for (; unread_.empty() && !pieces_.empty(); pieces_ = pieces_.subspan(1)) unread_ = pieces_.front();
    const size_t offered = std::min(unread_.size(), kMostAtOnce);
    const size_t room = std::min(output.size() - done, kMostAtOnce);
    Bytes input = unread_.first(offered);
    MutableBytes unfilled = output.subspan(done, room);
    const Status status = decoder_->step(input, unfilled);
    has_ended_ = status == Status::Ended;
    const bool is_stuck = input.size() == offered && unfilled.size() == room && !has_ended_;
    has_failed_ = status == Status::Corrupt || is_stuck;
    unread_ = unread_.subspan(offered - input.size());
    if (!has_failed_) done += room - unfilled.size();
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
  if (has_failed_ || !has_ended_) return End::Corrupt;
  return total_ == expected ? End::Sound : End::Surplus;
}

bool inflate_exactly(Bytes stream, MutableBytes output) {
  Inflater inflater({&stream, 1}, true);
  return inflater.fill(output) && inflater.finish() == Inflater::End::Sound;
}

}  // namespace texbake
