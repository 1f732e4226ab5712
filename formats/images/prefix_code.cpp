#include "images/prefix_code.h"

#include "byte_io.h"

namespace texbake {

bool PrefixCode::add(uint32_t symbol, int length) {
  constexpr int kLongest = BitReader::kMostBits;
  if (length < 1 || length > kLongest) return false;
  const uint64_t share = uint64_t{1} << (kLongest - length);
  const uint64_t start = round_up(used_, share);
  if (start + share > uint64_t{1} << kLongest) return false;
  used_ = start + share;

  const uint64_t first = start << (64 - kLongest);
  const uint64_t last = first | ~uint64_t{0} >> length;
  const Match entry = {symbol, static_cast<uint32_t>(length)};
  if (length > kTableBits) {
    long_words_.push_back({last, entry});
  } else {
    std::fill(&table_[first >> kTableShift], &table_[last >> kTableShift] + 1, entry);
  }
  return true;
}

PrefixCode::Match PrefixCode::search(uint64_t bits) const {
  const auto word = std::partition_point(long_words_.begin(), long_words_.end(),
                                         [&](const LongWord& other) { return other.last < bits; });
  return word != long_words_.end() && (word->last ^ bits) >> (64 - word->match.length) == 0 ? word->match : Match();
}

}  // namespace texbake
