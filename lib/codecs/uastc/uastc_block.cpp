#include "codecs/uastc/uastc_block.h"

#include <cstring>
#include <utility>

#include "codecs/bits128.h"

namespace texbake::uastc {
namespace {

using Bits = Bits128;
using PackedBlock = std::array<uint8_t, kBlockBytes>;

constexpr Block kErrorBlock = {.endpoints = {{{{{255, 0, 255, 255}}}}}};
constexpr int kMostEndpoints = 18;

/// A code is a trit or quint above the plain bits. The lowest of those mirrors the value, so that the order of codes is
/// not that of levels.
constexpr int code_of(int level, astc::IntegerRange storage) {
  if (storage.radix == 1) return level;
  const int mirrored = 2 * level >= storage.levels() ? 1 : 0;
  const int folded = mirrored != 0 ? storage.levels() - 1 - level : level;
  return folded % storage.radix << storage.bits | folded / storage.radix << 1 | mirrored;
}

struct CodeTables {
  std::array<uint8_t, 256> value_of_code = {};
  std::array<uint8_t, 256> code_of_value = {};
};

template <int kNumber>
constexpr CodeTables kCodes = [] {
  constexpr EndpointRange kRange = kModes[kNumber].range;
  CodeTables tables;
  for (int level = 0; level < kRange.levels(); ++level) {
    tables.value_of_code[code_of(level, kRange.storage)] = kRange.value_of(level);
    tables.code_of_value[kRange.value_of(level)] = code_of(level, kRange.storage);
  }
  return tables;
}();

class FieldReader {
 public:
  explicit FieldReader(const uint8_t* bytes) : bits_(Bits::load(bytes)) {}

  int take(int count) {
    const int value = static_cast<int>(bits_ & ((1U << count) - 1));
    bits_ >>= count;
    return value;
  }

  /// Makes room for an anchor's top bit, which is 0.
  void insert_zero(int position) { bits_ = (bits_ & Bits::mask(position)) | bits_ >> position << (position + 1); }

 private:
  Bits bits_;
};

class FieldWriter {
 public:
  void put(unsigned value, int count) {
    bits_ |= Bits{value} << size_;
    size_ += count;
  }
  PackedBlock bytes() const { return std::bit_cast<PackedBlock>(bits_); }

 private:
  Bits bits_;
  int size_ = 0;
};

template <int kNumber>
void read_endpoints(FieldReader& reader, Block& block) {
  constexpr Mode kMode = kModes[kNumber];
  constexpr astc::IntegerRange kStorage = kMode.range.storage;
  constexpr int kCount = kMode.endpoint_count();
  std::array<int, kMostEndpoints> digits = {};
  unsigned group = 0;
#pragma GCC unroll 18
  for (int i = 0; i < kCount; ++i, group /= kStorage.radix) {
    if (i % kMode.digits_per_group() == 0)
      group = reader.take(kMode.group_bits(std::min(kMode.digits_per_group(), kCount - i)));
    digits[i] = static_cast<int>(group % kStorage.radix);
  }
#pragma GCC unroll 18
  for (int i = 0; i < kCount; ++i) {
    Color& color = block.endpoints[i / 2 / kMode.channels][i % 2];
    const int stored = i / 2 % kMode.channels;
    const uint8_t value = kCodes<kNumber>.value_of_code[digits[i] << kStorage.bits | reader.take(kStorage.bits)];
    if (stored == 0) color = {value, value, value, 255};
    color[kMode.channel_of(stored)] = value;
  }
}

template <int kNumber>
Block unpack_mode(const uint8_t* bytes) {
  constexpr Mode kMode = kModes[kNumber];
  FieldReader reader(bytes);
  Block block = {.mode_number = kNumber};
  if constexpr (kNumber == kSolidMode) {
    reader.take(kMode.prefix_bits);
    for (uint8_t& value : block.endpoints[0][0]) value = reader.take(8);
  } else {
    reader.take(kMode.etc_hints_position() + kMode.etc_hint_bits());
    block.variant = kMode.planes == 2 && kMode.channels == 2 ? 3 : reader.take(kMode.variant_bits());
    if (kMode.planes == 1 && block.variant >= std::ssize(kMode.patterns)) return kErrorBlock;
    read_endpoints<kNumber>(reader, block);
    constexpr bool kIsDivided = kMode.subsets() > 1;
    for (unsigned anchors = kIsDivided ? block.pattern().anchors() : 0; anchors != 0; anchors &= anchors - 1)
      reader.insert_zero((std::countr_zero(anchors) + 1) * kMode.index_bits - 1);
#pragma GCC unroll 32
    for (int i = 0; i < 16 * kMode.planes; ++i) {
      const bool is_short = !kIsDivided && i < kMode.planes;
      block.indices[i % kMode.planes][i / kMode.planes] = reader.take(kMode.index_bits - (is_short ? 1 : 0));
    }
  }
  return block;
}

template <int kNumber>
void write_endpoints(const Block& block, FieldWriter& writer) {
  constexpr Mode kMode = kModes[kNumber];
  constexpr astc::IntegerRange kStorage = kMode.range.storage;
  constexpr int kCount = kMode.endpoint_count();
  std::array<unsigned, kMostEndpoints> codes = {};
  unsigned group = 0;
  unsigned place = 1;
#pragma GCC unroll 18
  for (int i = 0; i < kCount; ++i) {
    const Color& color = block.endpoints[i / 2 / kMode.channels][i % 2];
    codes[i] = kCodes<kNumber>.code_of_value[color[kMode.channel_of(i / 2 % kMode.channels)]];
    group += (codes[i] >> kStorage.bits) * place;
    place *= kStorage.radix;
    const int digits = i % kMode.digits_per_group() + 1;
    if (digits < kMode.digits_per_group() && i + 1 < kCount) continue;
    writer.put(std::exchange(group, 0), kMode.group_bits(digits));
    place = 1;
  }
#pragma GCC unroll 18
  for (int i = 0; i < kCount; ++i) writer.put(codes[i] & ((1U << kStorage.bits) - 1), kStorage.bits);
}

template <int kNumber>
PackedBlock pack_mode(const Block& block) {
  constexpr Mode kMode = kModes[kNumber];
  FieldWriter writer;
  writer.put(kMode.prefix, kMode.prefix_bits);
  if constexpr (kNumber == kSolidMode) {
    for (const uint8_t value : block.endpoints[0][0]) writer.put(value, 8);
  } else {
    writer.put(0, kMode.etc_hints_position() + kMode.etc_hint_bits() - kMode.prefix_bits);
    writer.put(block.variant & ((1 << kMode.variant_bits()) - 1), kMode.variant_bits());
    write_endpoints<kNumber>(block, writer);
    const unsigned anchors = kMode.subsets() > 1 ? block.pattern().anchors() : 1;
#pragma GCC unroll 32
    for (int i = 0; i < 16 * kMode.planes; ++i) {
      const int texel = i / kMode.planes;
      writer.put(block.indices[i % kMode.planes][texel], kMode.index_bits - static_cast<int>(anchors >> texel & 1));
    }
  }
  return writer.bytes();
}

/// With the mode known at compile time, every field has a fixed place.
struct Layout {
  Block (*unpack)(const uint8_t*);
  PackedBlock (*pack)(const Block&);
};

template <int... kNumbers>
constexpr std::array<Layout, kModes.size()> layouts(std::integer_sequence<int, kNumbers...> /*numbers*/) {
  return {Layout{unpack_mode<kNumbers>, pack_mode<kNumbers>}...};
}
constexpr auto kLayouts = layouts(std::make_integer_sequence<int, kModes.size()>());

/// All bits set for the texels that belong.
TexelWords member_masks(unsigned members) {
  static constexpr std::array<uint16_t, 16> kBits = {1,     2,     4,     8,     0x10,   0x20,   0x40,   0x80,
                                                     0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
  TexelWords masks;
#pragma GCC unroll 1
  for (size_t i = 0; i < 16; ++i) masks[i] = (static_cast<uint16_t>(members) & kBits[i]) != 0 ? -1 : 0;
  return masks;
}

}  // namespace

void Block::mirror(int subset, int plane) {
  for (int c = 0; c < 4; ++c) {
    if (plane_of(c) == plane) std::swap(endpoints[subset][0][c], endpoints[subset][1][c]);
  }
  const TexelWords members = member_masks(pattern().members(subset));
  const int last = (1 << mode().index_bits) - 1;
  for (size_t i = 0; i < 16; ++i) indices[plane][i] ^= last & members[i];
}

Block unpack(const uint8_t* bytes) {
  const size_t number = mode_number_of(bytes);
  return number < kModes.size() ? kLayouts[number].unpack(bytes) : kErrorBlock;
}

PackedBlock pack(const Block& block) { return kLayouts[block.mode_number].pack(block); }

TexelWords weights_of(const Block& block, int plane) {
  const auto repeater = static_cast<uint16_t>(kIndexRepeaters[block.mode().index_bits]);
  TexelWords weights;
#pragma GCC unroll 1
  for (size_t i = 0; i < 16; ++i) weights[i] = weight_from(static_cast<uint16_t>(block.indices[plane][i] * repeater));
  return weights;
}

// Here and above, compilers make vectors of a loop only if they have not unrolled it first.
std::array<TexelWords, 4> decode(const Block& block, bool srgb) {
  // Endpoints are widened to 16 bits, with 0x80 for sRGB and otherwise by repeating them, and the top byte is kept.
  const uint16_t repeats = srgb ? 0 : 0xFFFF;
  const uint16_t half = srgb ? 32 : 0;
  const auto mix = [&](int subset, int c, const TexelWords& weights) {
    const uint16_t start = block.endpoints[subset][0][c] * 64 + half;
    const auto span = static_cast<int16_t>(block.endpoints[subset][1][c] - block.endpoints[subset][0][c]);
    TexelWords values;
#pragma GCC unroll 1
    for (size_t i = 0; i < 16; ++i) {
      const auto sum = static_cast<int16_t>(start + span * weights[i]);
      values[i] =
          static_cast<int16_t>(static_cast<int16_t>(sum + (static_cast<uint16_t>(sum + 32) >> 8 & repeats)) >> 6);
    }
    return values;
  };
  const Mode& mode = block.mode();
  const TexelWords weights = weights_of(block, 0);
  std::array<TexelWords, 4> planes = {mix(0, 0, weights), mix(0, 1, weights), mix(0, 2, weights), mix(0, 3, weights)};
  if (mode.planes == 2) planes[block.variant] = mix(0, block.variant, weights_of(block, 1));
  for (int subset = 1; subset < mode.subsets(); ++subset) {
    const TexelWords members = member_masks(block.pattern().members(subset));
    for (int c = 0; c < 4; ++c) {
      const TexelWords own = mix(subset, c, weights);
#pragma GCC unroll 1
      for (size_t i = 0; i < 16; ++i) planes[c][i] = members[i] != 0 ? own[i] : planes[c][i];
    }
  }
  return planes;
}

}  // namespace texbake::uastc
