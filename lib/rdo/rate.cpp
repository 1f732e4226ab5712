#include "rdo/rate.h"

#include <bit>
#include <numeric>
#include <tuple>

namespace texbake::rdo {
namespace {

// A match with the block before, one at the last distance, and more of one that is under way. Sizes under zstd and
// LZMA change by about 1% when these move by two bits.
constexpr float kMatchBits = 10.5f;
constexpr float kRepeatBits = 8;
constexpr float kContinuationBits = 1.5f;
constexpr int kShortestMatch = 3;
constexpr int kLiteralsPerUpdate = 512;

/// With straight lines between the powers of two. Unlike std::log2, it is the same in every C library.
float rough_log2(int value) { return (std::bit_cast<int32_t>(static_cast<float>(value)) - (127 << 23)) * 0x1p-23f; }

using Halves = std::array<uint64_t, 2>;

/// How many bytes two parts share at their starts, and how many at their ends.
std::array<int, 2> shared_bytes(const Bits& a, const Bits& b, int size) {
  const uint64_t low = std::bit_cast<Halves>(a)[0] ^ std::bit_cast<Halves>(b)[0];
  const uint64_t high = std::bit_cast<Halves>(a)[1] ^ std::bit_cast<Halves>(b)[1];
  const int start = low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high);
  const int end = high != 0 ? std::countl_zero(high) : 64 + std::countl_zero(low);
  return {std::min(start / 8, size), end / 8 - (16 - size)};
}

uint64_t word_at(const Bits& bits, int offset) {
  uint32_t word = 0;
  std::memcpy(&word, &bits[offset], sizeof(word));
  return word;
}

}  // namespace

uint64_t key_of(const Bits& bits) {
  const auto halves = std::bit_cast<Halves>(bits);
  return halves[0] ^ std::rotl(halves[1] * 0xD6E8FEB86659FD93, 32);
}

RateModel::RateModel(int part_count, int part_bytes, int block_count)
    : part_count_(part_count),
      part_bytes_(part_bytes),
      indexes_(part_count, {BlockIndex(block_count), BlockIndex(block_count), BlockIndex(block_count)}) {
  parts_.reserve(static_cast<size_t>(part_count) * block_count);
  literal_counts_.fill(8);
  literal_bits_.fill(8 * 256);
}

float RateModel::near_match_bits() { return kMatchBits; }

float RateModel::match_bits(int donor, bool at_start) const {
  if (donor != repeated_donor()) return kMatchBits + rough_log2(block_ - donor);
  return at_start && match_is_open_ ? kContinuationBits : kRepeatBits;
}

Parse RateModel::parse(const Bits& bits, int donor) const {
  std::array<int, 17> sums;
  sums[0] = 0;
  for (size_t i = 0; i < bits.size(); ++i) sums[i + 1] = sums[i] + literal_bits_[bits[i]];
  const auto bits_before = [&](int byte) { return static_cast<float>(sums[byte]) / 256; };
  const float all_literal = bits_before(part_bytes_);

  const Indexes& indexes = indexes_[part_];
  Parse whole = {.bits = all_literal};
  Parse split;
  float head_saving = 0;
  float tail_saving = 0;
  for (const int block : {repeated_donor(), donor, indexes.wholes.find(key_of(bits)),
                          indexes.heads.find(word_at(bits, 0)), indexes.tails.find(word_at(bits, part_bytes_ - 4))}) {
    if (block < 0) continue;
    const auto [head, tail] = shared_bytes(bits, bits_of(block), part_bytes_);
    if (head == part_bytes_) {
      if (match_bits(block, true) < whole.bits) whole = {{block, head}, {block, tail}, match_bits(block, true)};
      continue;
    }
    if (head >= kShortestMatch || (match_is_open_ && block == repeated_donor())) {
      const float saving = bits_before(head) - match_bits(block, true);
      if (saving > head_saving) std::tie(split.head, head_saving) = std::pair(Match{block, head}, saving);
    }
    if (tail >= kShortestMatch) {
      const float saving = all_literal - bits_before(part_bytes_ - tail) - match_bits(block, false);
      if (saving > tail_saving) std::tie(split.tail, tail_saving) = std::pair(Match{block, tail}, saving);
    }
  }
  // Bytes that both matches cover are saved only once.
  const float overlap = std::max(bits_before(split.head.length) - bits_before(part_bytes_ - split.tail.length), 0.f);
  split.bits = all_literal - std::max({head_saving, tail_saving, head_saving + tail_saving - overlap});
  return whole.bits <= split.bits ? whole : split;
}

Parse RateModel::parse_copy(int donor) const {
  const uint64_t key = key_of(bits_of(donor));
  int source = donor;
  for (const int block : {indexes_[part_].wholes.find(key), repeated_donor()}) {
    if (block != kNoDonor && key_of(bits_of(block)) == key) source = block;
  }
  return {{source, part_bytes_}, {source, part_bytes_}, match_bits(source, true)};
}

void RateModel::count_literals(const Bits& bits, const Parse& parse) {
  for (int i = parse.head.length; i < part_bytes_ - parse.tail.length; ++i) {
    ++literal_counts_[bits[i]];
    ++literals_since_update_;
  }
  if (literals_since_update_ < kLiteralsPerUpdate) return;
  literals_since_update_ = 0;
  const float total = rough_log2(std::accumulate(literal_counts_.begin(), literal_counts_.end(), 0));
  for (size_t i = 0; i < 256; ++i) literal_bits_[i] = static_cast<int>(256 * (total - rough_log2(literal_counts_[i])));
}

void RateModel::append(const Bits& bits, const Parse& parse) {
  parts_.push_back(bits);
  Indexes& indexes = indexes_[part_];
  indexes.wholes.set(key_of(bits), block_);
  indexes.heads.set(word_at(bits, 0), block_);
  indexes.tails.set(word_at(bits, part_bytes_ - 4), block_);
  count_literals(bits, parse);
  match_is_open_ = parse.tail.length > 0;
  if (const Match& last = match_is_open_ ? parse.tail : parse.head; last.length > 0)
    last_distance_ = block_ - last.donor;
  if (++part_ == part_count_) {
    part_ = 0;
    ++block_;
  }
}

}  // namespace texbake::rdo
