#include "codecs/etc1s/huffman.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "texbake/error.h"

namespace texbake::etc1s {
namespace {

constexpr int kMostCodeBits = 16, kMostLengthCodeBits = 7;
constexpr int kSymbolCountBits = 14, kLengthCodeCountBits = 5, kLengthCodeSizeBits = 3;

/// The order in which a table stores the code of its code lengths.
constexpr std::array<uint8_t, 21> kLengthCodeOrder = {17, 18, 19, 20, 0,  8, 7,  9, 6,  10, 5,
                                                      11, 4,  12, 3,  13, 2, 14, 1, 15, 16};

/// Symbols from 17 on stand for runs of zeros, short and long, and then for runs of the previous length.
struct RunCode {
  size_t least;
  int extra_bits;
};
constexpr int kFirstRunSymbol = 17, kFirstRepeatSymbol = 19;
constexpr std::array<RunCode, 4> kRunCodes = {{{3, 3}, {11, 7}, {3, 2}, {7, 7}}};

/// Huffman's lengths for two or more ascending counts. Joined nodes come about in ascending order too, so two queues do
/// the work of a heap.
std::vector<int> unlimited_lengths(std::vector<uint64_t> weights) {
  const size_t leaves = weights.size();
  std::vector<size_t> parents(2 * leaves - 1);
  for (size_t leaf = 0, joined = leaves; weights.size() < parents.size();) {
    uint64_t sum = 0;
    for (int child = 0; child < 2; ++child) {
      const bool takes_leaf = leaf < leaves && (joined == weights.size() || weights[leaf] <= weights[joined]);
      const size_t lightest = takes_leaf ? leaf++ : joined++;
      parents[lightest] = weights.size();
      sum += weights[lightest];
    }
    weights.push_back(sum);
  }
  std::vector<int> depths(parents.size());
  for (size_t node = parents.size() - 1; node-- > 0;) depths[node] = depths[parents[node]] + 1;
  depths.resize(leaves);
  return depths;
}

/// Raises the rarest counts until no code is too long.
std::vector<uint8_t> limited_lengths(const std::vector<uint32_t>& counts, int most_bits) {
  std::vector<uint64_t> keys;
  for (size_t symbol = 0; symbol < counts.size(); ++symbol) {
    if (counts[symbol] > 0) keys.push_back(uint64_t{counts[symbol]} << 16 | symbol);
  }
  std::sort(keys.begin(), keys.end());
  std::vector<int> depths = {1};
  for (uint64_t least = 1; keys.size() > 1; least *= 2) {
    std::vector<uint64_t> weights(keys.size());
    for (size_t i = 0; i < keys.size(); ++i) weights[i] = std::max(keys[i] >> 16, least);
    depths = unlimited_lengths(std::move(weights));
    if (*std::max_element(depths.begin(), depths.end()) <= most_bits) break;
  }
  std::vector<uint8_t> lengths(counts.size());
  for (size_t i = 0; i < keys.size(); ++i) lengths[keys[i] & 0xFFFF] = depths[i];
  return lengths;
}

uint16_t reversed(unsigned code, int length) {
  code = (code & 0x5555) << 1 | (code >> 1 & 0x5555);
  code = (code & 0x3333) << 2 | (code >> 2 & 0x3333);
  code = (code & 0x0F0F) << 4 | (code >> 4 & 0x0F0F);
  return ((code & 0xFF) << 8 | code >> 8) >> (16 - length);
}

/// As in Deflate, and with the first bit lowest.
std::vector<uint16_t> canonical_codes(const std::vector<uint8_t>& lengths) {
  std::array<unsigned, kMostCodeBits + 1> counts = {};
  for (const uint8_t length : lengths) ++counts[length];
  std::array<unsigned, kMostCodeBits + 1> next = {};
  for (size_t length = 2; length < next.size(); ++length) next[length] = (next[length - 1] + counts[length - 1]) * 2;
  std::vector<uint16_t> codes(lengths.size());
  for (size_t i = 0; i < lengths.size(); ++i) codes[i] = lengths[i] == 0 ? 0 : reversed(next[lengths[i]]++, lengths[i]);
  return codes;
}

struct LengthToken {
  int symbol;
  size_t extra = 0;
};

std::vector<LengthToken> tokens_for(const std::vector<uint8_t>& lengths) {
  std::vector<LengthToken> tokens;
  for (size_t at = 0; at < lengths.size();) {
    const int length = lengths[at];
    const int short_run = length == 0 ? kFirstRunSymbol : kFirstRepeatSymbol;
    const RunCode& long_code = kRunCodes[short_run + 1 - kFirstRunSymbol];
    const size_t most = std::min(lengths.size() - at, long_code.least + (1U << long_code.extra_bits) - 1);
    size_t run = 1;
    const bool may_run = length == 0 || (at > 0 && lengths[at - 1] == length);
    while (may_run && run < most && lengths[at + run] == length) ++run;
    const int symbol = short_run + (run >= long_code.least ? 1 : 0);
    const size_t least = kRunCodes[symbol - kFirstRunSymbol].least;
    tokens.push_back(run >= least ? LengthToken{symbol, run - least} : LengthToken{length});
    at += run >= least ? run : 1;
  }
  return tokens;
}

}  // namespace

void throw_damaged(std::string_view cause) {
  throw Error(Code::DamagedFile, phrase("the BasisLZ data is damaged: {}", cause), "copy or export it again");
}

std::vector<uint8_t> BitWriter::bytes() const {
  std::vector<uint8_t> all(4 * words_.size() + sizeof pending_);
  if (!words_.empty()) std::memcpy(all.data(), words_.data(), 4 * words_.size());
  std::memcpy(&all[4 * words_.size()], &pending_, sizeof pending_);
  all.resize((bit_count() + 7) / 8);
  return all;
}

void BitReader::check_not_overrun() const {
  if (position_ > 8 * bytes_.size()) refuse("");
}

void BitReader::refuse(std::string_view fault) const {
  // Whatever goes wrong in the zeros past the end has that as its cause.
  throw_damaged(fmt::format("{} {}", what_, position_ > 8 * bytes_.size() ? "ends too early" : fault));
}

HuffmanEncoder::HuffmanEncoder(std::vector<uint32_t> counts, int most_bits) {
  while (!counts.empty() && counts.back() == 0) counts.pop_back();
  if (counts.empty()) counts.push_back(1);
  lengths_ = limited_lengths(counts, most_bits);
  codes_ = canonical_codes(lengths_);
}

void HuffmanEncoder::write_table(BitWriter& writer) const {
  const std::vector<LengthToken> tokens = tokens_for(lengths_);
  std::vector<uint32_t> counts(kLengthCodeOrder.size());
  for (const LengthToken& token : tokens) ++counts[token.symbol];
  const HuffmanEncoder length_code(counts, kMostLengthCodeBits);
  size_t stored = kLengthCodeOrder.size();
  while (counts[kLengthCodeOrder[stored - 1]] == 0) --stored;
  writer.put(lengths_.size(), kSymbolCountBits);
  writer.put(stored, kLengthCodeCountBits);
  for (const uint8_t symbol : std::span(kLengthCodeOrder).first(stored))
    writer.put(counts[symbol] > 0 ? length_code.lengths_[symbol] : 0, kLengthCodeSizeBits);
  for (const LengthToken& token : tokens) {
    length_code.put(token.symbol, writer);
    if (token.symbol >= kFirstRunSymbol) writer.put(token.extra, kRunCodes[token.symbol - kFirstRunSymbol].extra_bits);
  }
}

size_t HuffmanEncoder::total_bits(const std::vector<uint32_t>& counts) const {
  BitWriter table;
  write_table(table);
  size_t bits = table.bit_count();
  for (size_t symbol = 0; symbol < std::min(lengths_.size(), counts.size()); ++symbol)
    bits += size_t{counts[symbol]} * lengths_[symbol];
  return bits;
}

HuffmanDecoder::HuffmanDecoder(BitReader& reader) : HuffmanDecoder(read_lengths(reader), reader) {}

HuffmanDecoder::HuffmanDecoder(const std::vector<uint8_t>& lengths, const BitReader& source) {
  size_t used = 0;
  size_t filled = 0;
  for (const uint8_t length : lengths) {
    if (length == 0) continue;
    ++used;
    filled += size_t{1} << (kMostCodeBits - length);
    most_bits_ = std::max<int>(most_bits_, length);
  }
  if (used > 1 && filled != size_t{1} << kMostCodeBits) source.refuse("has a Huffman table that is no complete code");
  entries_.resize(size_t{1} << most_bits_);
  const std::vector<uint16_t> codes = canonical_codes(lengths);
  for (size_t symbol = 0; symbol < lengths.size(); ++symbol) {
    if (lengths[symbol] == 0) continue;
    for (size_t bits = codes[symbol]; bits < entries_.size(); bits += size_t{1} << lengths[symbol])
      entries_[bits] = {static_cast<uint16_t>(symbol), lengths[symbol]};
  }
}

std::vector<uint8_t> HuffmanDecoder::read_lengths(BitReader& reader) {
  const size_t count = reader.take(kSymbolCountBits);
  if (count == 0) return {};
  const size_t stored = reader.take(kLengthCodeCountBits);
  if (stored < 1 || stored > kLengthCodeOrder.size()) reader.refuse("has a Huffman table with an impossible header");
  std::vector<uint8_t> sizes(kLengthCodeOrder.size());
  for (const uint8_t symbol : std::span(kLengthCodeOrder).first(stored))
    sizes[symbol] = reader.take(kLengthCodeSizeBits);
  const HuffmanDecoder length_code(sizes, reader);
  std::vector<uint8_t> lengths;
  while (lengths.size() < count) {
    const uint32_t symbol = length_code.take(reader);
    if (symbol < kFirstRunSymbol) {
      lengths.push_back(symbol);
      continue;
    }
    const uint8_t length = symbol < kFirstRepeatSymbol || lengths.empty() ? 0 : lengths.back();
    const RunCode& code = kRunCodes[symbol - kFirstRunSymbol];
    lengths.insert(lengths.end(), code.least + reader.take(code.extra_bits), length);
    if (lengths.size() > count || (symbol >= kFirstRepeatSymbol && length == 0))
      reader.refuse("has a Huffman table with an impossible run");
  }
  return lengths;
}

}  // namespace texbake::etc1s
