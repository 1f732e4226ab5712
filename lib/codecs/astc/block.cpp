#include "codecs/astc/block.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "codecs/astc/quantization.h"
#include "codecs/bits128.h"

namespace texbake::astc {
namespace {

static_assert(std::endian::native == std::endian::little);
using Bits = Bits128;

constexpr int bits_at(int value, int first, int count) { return value >> first & ((1 << count) - 1); }

/// The number whose base-3 digits a packed byte stands for, the first lowest.
constexpr int unpack_trits(int packed) {
  int low = bits_at(packed, 0, 5);
  int upper = bits_at(packed, 5, 2) == 3 ? 6 + (packed >> 7) : 3 * (packed >> 7) + bits_at(packed, 5, 2);
  if (bits_at(packed, 2, 3) == 7) {
    low = bits_at(packed, 5, 3) << 2 | bits_at(packed, 0, 2);
    upper = 8;
  }
  const int first = bits_at(low, 0, 2);
  const int second = bits_at(low, 2, 2);
  if (first == 3) return 27 * upper + 18 + 3 * (low >> 4) + (second == 3 ? 2 : second);
  return 27 * upper + (second == 3 ? 24 : 9 * (low >> 4) + 3 * second) + first;
}

constexpr int unpack_quints(int packed) {
  int low = bits_at(packed, 0, 5);
  int last = bits_at(packed, 5, 2);
  if (bits_at(packed, 1, 2) == 3) {
    if (last == 0) return 25 * ((packed & 1) != 0 ? 4 : bits_at(packed, 3, 2)) + 24;
    low = (packed & 0x19) | (3 - last) << 1;
    last = 4;
  }
  return 25 * last + (bits_at(low, 0, 3) == 5 ? 20 + (low >> 3) : 5 * (low >> 3) + bits_at(low, 0, 3));
}

/// Takes the lowest of equal packings, because a sequence may end inside a group, whose missing bits read as 0.
constexpr std::array<uint8_t, 243> invert(int (*unpack)(int), int packings) {
  std::array<uint8_t, 243> table = {};
  for (int packed = packings - 1; packed >= 0; --packed) table[unpack(packed)] = packed;
  return table;
}

constexpr int group_size(IntegerRange range) {
  if (range.radix == 1) return 4;
  return range.radix == 3 ? 5 : 3;
}

/// For each number that a group's digits make: their packed bits, a piece of which follows each value's plain bits.
template <size_t kRange>
constexpr std::array<uint64_t, 243> kDigitBits = [] {
  constexpr IntegerRange kForm = kRanges[kRange];
  constexpr IntegerRange kDigits = {0, kForm.radix};
  const auto packings = kForm.radix == 3 ? invert(unpack_trits, 256) : invert(unpack_quints, 128);
  std::array<uint64_t, 243> table = {};
  for (size_t digits = 0; digits < table.size(); ++digits) {
    for (int i = 0; i < group_size(kForm); ++i) {
      const uint64_t piece = packings[digits] & ((1 << kDigits.sequence_bits(i + 1)) - (1 << kDigits.sequence_bits(i)));
      table[digits] |= piece << (i + 1) * kForm.bits;
    }
  }
  return table;
}();

/// The integer sequence for values that are padded with zeros to a whole group.
template <size_t kRange>
Bits sequence_in(const uint8_t* values, unsigned count, const Code* codes) {
  constexpr IntegerRange kForm = kRanges[kRange];
  constexpr int kGroup = group_size(kForm);
  Bits bits = 0;
  for (const uint8_t* group = values + (count + kGroup - 1) / kGroup * kGroup; group != values;) {
    group -= kGroup;
    uint64_t packed = 0;
    size_t digits = 0;
#pragma GCC unroll 5
    for (int i = kGroup - 1; i >= 0; --i) {
      const Code& code = codes[group[i]];
      digits = digits * kForm.radix + code.digit;
      packed |= uint64_t{code.plain} << kForm.sequence_bits(i);
    }
    if constexpr (kForm.radix != 1) packed |= kDigitBits<kRange>[digits];
    bits = bits << kForm.sequence_bits(kGroup) | packed;
  }
  return bits;
}

template <size_t... kRange>
constexpr auto sequence_writers(std::index_sequence<kRange...> /*ranges*/) {
  return std::array{&sequence_in<kRange>...};
}
constexpr auto kSequenceWriters = sequence_writers(std::make_index_sequence<kRanges.size()>());

/// For each packing of a group: its digits, one in each byte.
template <int kRadix>
constexpr std::array<uint64_t, 256> kUnpackedDigits = [] {
  std::array<uint64_t, 256> table = {};
  for (int packed = 0; packed < (kRadix == 3 ? 256 : 128); ++packed) {
    int number = kRadix == 3 ? unpack_trits(packed) : unpack_quints(packed);
    for (int i = 0; number > 0; ++i, number /= kRadix) table[packed] |= static_cast<uint64_t>(number % kRadix) << 8 * i;
  }
  return table;
}();

/// Reads an integer sequence, and fills up its last group.
template <size_t kRange>
void read_sequence(Bits bits, int count, const uint8_t* value_of_code, uint8_t* values) {
  constexpr IntegerRange kForm = kRanges[kRange];
  constexpr IntegerRange kDigits = {0, kForm.radix};
  constexpr int kGroup = group_size(kForm);
  bits &= Bits::mask(kForm.sequence_bits(count));
  for (const uint8_t* end = values + count; values < end; values += kGroup, bits >>= kForm.sequence_bits(kGroup)) {
    const auto group = static_cast<uint64_t>(bits);
    uint64_t digits = 0;
    if constexpr (kForm.radix != 1) {
      size_t packed = 0;
#pragma GCC unroll 5
      for (int i = 0; i < kGroup; ++i)
        packed |=
            group >> (i + 1) * kForm.bits & ((1 << kDigits.sequence_bits(i + 1)) - (1 << kDigits.sequence_bits(i)));
      digits = kUnpackedDigits<kForm.radix>[packed];
    }
#pragma GCC unroll 5
    for (int i = 0; i < kGroup; ++i) {
      const size_t plain = group >> kForm.sequence_bits(i) & ((1 << kForm.bits) - 1);
      values[i] = value_of_code[(digits >> 8 * i & 7) << kForm.bits | plain];
    }
  }
}

template <size_t... kRange>
constexpr auto sequence_readers(std::index_sequence<kRange...> /*ranges*/) {
  return std::array{&read_sequence<kRange>...};
}
constexpr auto kSequenceReaders = sequence_readers(std::make_index_sequence<kRanges.size()>());

uint64_t reversed(uint64_t bits) {
  bits = std::rotl(bits, 32);
  bits = (bits & 0x0000FFFF0000FFFF) << 16 | (bits >> 16 & 0x0000FFFF0000FFFF);
  bits = (bits & 0x00FF00FF00FF00FF) << 8 | (bits >> 8 & 0x00FF00FF00FF00FF);
  bits = (bits & 0x0F0F0F0F0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F0F0F0F0F);
  bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
  return (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
}

Bits reversed(Bits bits) { return {reversed(bits.high()), reversed(bits.low())}; }

/// Puts a zero byte after each byte.
uint64_t spaced(uint64_t color) {
  color = (color | color << 16) & 0x0000FFFF0000FFFF;
  return (color | color << 8) & 0x00FF00FF00FF00FF;
}

Bits endpoint_sequence(const Block& block, const Quantization& tables) {
  std::array<uint8_t, 32> values;
  int count = 0;
  for (int p = 0; p < block.partitions; ++p) {
    const int mode = block.endpoint_modes[p];
    const auto [first, second] = block.endpoints[p];
    const uint64_t pairs = spaced(first) | spaced(second) << 8;
    const bool is_scaled = mode == kScaled || mode == kScaledAlpha;
    const uint64_t color = is_scaled ? (first & 0xFFFFFF) | second << 24 : pairs;
    const uint16_t alpha = pairs >> 48;
    std::memcpy(&values[count], &color, sizeof color);
    count += 2 * pairs_of(mode);
    if (mode == kScaledAlpha || mode / 2 == kLumaAlpha / 2) std::memcpy(&values[count - 2], &alpha, sizeof alpha);
  }
  std::fill_n(&values[count], 4, 0);
  return kSequenceWriters[block.endpoint_range](values.data(), count,
                                                tables.endpoint_codes[block.endpoint_range].data());
}

/// The field for partitions with their own modes: the lower of two classes, then each one's class and mode within it.
unsigned mixed_modes(const Block& block) {
  unsigned lower_class = 2;
  for (int p = 0; p < block.partitions; ++p) lower_class = std::min(lower_class, block.endpoint_modes[p] / 4U);
  unsigned field = lower_class + 1;
  for (int p = 0; p < block.partitions; ++p) {
    field |= (block.endpoint_modes[p] / 4U - lower_class) << (2 + p);
    field |= block.endpoint_modes[p] % 4U << (2 + block.partitions + 2 * p);
  }
  return field;
}

/// The reverse of mixed_modes, and of the field for partitions with one mode.
void read_endpoint_modes(Bits bits, int below_weights, Block& block) {
  const auto field_at = [&](int first, int count) {
    return static_cast<unsigned>(bits >> first) & ((1U << count) - 1);
  };
  const unsigned selector = block.partitions == 1 ? 0 : field_at(23, 2);
  block.mixes_modes = selector != 0;
  if (!block.mixes_modes) return block.endpoint_modes.fill(field_at(block.partitions == 1 ? 13 : 25, 4));
  const int extra = mixed_mode_bits(block.partitions);
  const unsigned field = field_at(25, 4) | field_at(below_weights - extra, extra) << 4;
  for (int p = 0; p < block.partitions; ++p)
    block.endpoint_modes[p] = 4 * (selector - 1 + (field >> p & 1)) + (field >> (block.partitions + 2 * p) & 3);
}

/// The reverse of endpoint_sequence.
void read_endpoints(Bits sequence, int pairs, const Quantization& tables, Block& block) {
  std::array<uint8_t, 32> values = {};
  kSequenceReaders[block.endpoint_range](sequence, 2 * pairs, tables.endpoint_values[block.endpoint_range].data(),
                                         values.data());
  const uint8_t* v = values.data();
  const auto color_of = [](PackedColor r, PackedColor g, PackedColor b) { return r | g << 8 | b << 16; };
  for (int p = 0; p < block.partitions; ++p) {
    const int mode = block.endpoint_modes[p];
    const bool is_scaled = mode == kScaled || mode == kScaledAlpha;
    const int count = 2 * pairs_of(mode);
    block.endpoints[p] = {is_scaled ? color_of(v[0], v[1], v[2]) : color_of(v[0], v[2], v[4]),
                          is_scaled ? v[3] : color_of(v[1], v[3], v[5])};
    for (int end = 0; end < 2; ++end) block.endpoints[p][end] |= PackedColor{v[count - 2 + end]} << 24;
    v += count;
  }
}

/// Of a void-extent block. All ones in the extent say nothing about the neighbours.
constexpr uint64_t kConstantHeader = 0xFFFFFFFFFFFFFDFC;

void store(Bits bits, uint8_t* bytes) { std::memcpy(bytes, &bits, kBlockBytes); }

}  // namespace

void pack(const Block& block, uint8_t* bytes) {
  const Quantization& tables = quantization();
  const Bits weights = kSequenceWriters[block.weight_range](block.weights.data(), block.weight_count,
                                                            tables.weight_codes[block.weight_range].data());
  Bits bits = reversed(weights) | block.mode | (block.partitions - 1) << 11;
  const int below_weights = 128 - kRanges[block.weight_range].sequence_bits(block.weight_count);
  if (block.partitions == 1) {
    bits |= block.endpoint_modes[0] << 13 | endpoint_sequence(block, tables) << header_bits(1);
    if (block.second_plane >= 0) bits |= Bits(static_cast<unsigned>(block.second_plane)) << (below_weights - 2);
  } else {
    const unsigned modes = block.mixes_modes ? mixed_modes(block) : block.endpoint_modes[0] << 2;
    bits |= block.pattern_seed << 13 | (modes & 63) << 23 |
            endpoint_sequence(block, tables) << header_bits(block.partitions);
    bits |= Bits{modes >> 6} << (below_weights - mixed_mode_bits(block.partitions));
  }
  store(bits, bytes);
}

bool is_legal(const Block& block) {
  return block.endpoint_range >= kCoarsestEndpointRange &&
         (block.partitions < kMaxPartitions || block.second_plane < 0);
}

Block unpack(const uint8_t* bytes, const BlockMode& mode) {
  const Quantization& tables = quantization();
  const Bits bits = Bits::load(bytes);
  const int below_weights = 128 - mode.weight_bits();
  Block block;
  block.mode = static_cast<uint16_t>(bits & 0x7FF);
  block.partitions = static_cast<uint8_t>((bits.low() >> 11 & 3) + 1);
  block.pattern_seed = static_cast<uint16_t>(block.partitions > 1 ? bits >> 13 & 0x3FF : 0);
  block.weight_count = static_cast<uint8_t>(mode.weight_count());
  block.weight_range = static_cast<uint8_t>(mode.weight_range);
  read_endpoint_modes(bits, below_weights, block);
  const int below_modes = below_weights - (block.mixes_modes ? mixed_mode_bits(block.partitions) : 0);
  block.second_plane = static_cast<int8_t>(mode.dual_plane ? static_cast<int>(bits >> (below_modes - 2) & 3) : -1);
  int pairs = 0;
  for (int p = 0; p < block.partitions; ++p) pairs += pairs_of(block.endpoint_modes[p]);
  block.endpoint_range = static_cast<uint8_t>(
      pairs <= kMaxPairs ? endpoint_range_of(mode, block.partitions, pairs, block.mixes_modes) : 0);
  if (!is_legal(block)) return block;
  read_endpoints(bits >> header_bits(block.partitions), pairs, tables, block);
  kSequenceReaders[block.weight_range](reversed(bits), block.weight_count,
                                       tables.weight_values[block.weight_range].data(), block.weights.data());
  return block;
}

void pack_constant(PackedColor color, uint8_t* bytes) {
  store(Bits{spaced(color) * 257} << 64 | kConstantHeader, bytes);
}

void pack_hdr_constant(WideColor halves, uint8_t* bytes) {
  store(Bits{halves} << 64 | kConstantHeader | 1 << 9, bytes);
}

}  // namespace texbake::astc
