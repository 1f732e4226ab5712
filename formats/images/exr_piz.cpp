// OpenEXR's PIZ compression. The encoder replaced each 16-bit word by its rank among the words that occur, took a Haar
// wavelet transform of each channel, and Huffman-coded the result. A 32-bit channel counts as two, interleaved.

#include <bit>
#include <cstring>

#include "byte_io.h"
#include "images/exr_chunks.h"
#include "images/prefix_code.h"

namespace texbake {
namespace {

constexpr uint32_t kWordValues = 1 << 16;

/// The words that occur, in order. They are stored as the part of a bitmap that is not empty; 0 always counts.
std::vector<uint16_t> read_alphabet(ByteReader& reader) {
  const uint32_t first_byte = reader.u16();
  const uint32_t last_byte = reader.u16();
  if (last_byte >= kWordValues / 8) throw_corrupt_exr_chunk();
  std::vector<uint16_t> words = {0};
  for (uint32_t byte = first_byte; byte <= last_byte; ++byte) {
    for (uint32_t bits = reader.u8(); bits != 0; bits &= bits - 1) {
      if (const uint32_t word = 8 * byte + std::countr_zero(bits); word != 0) words.push_back(word);
    }
  }
  return words;
}

/// Each symbol has six bits for the length of its code word. The highest values stand for runs of unused symbols.
PrefixCode read_code(BitReader& bits, uint32_t first_symbol, uint32_t last_symbol) {
  constexpr uint32_t kRunOfTwo = 59, kRunOfSixOrMore = 63;
  std::array<std::vector<uint32_t>, kRunOfTwo> symbols_by_length;
  for (uint32_t symbol = first_symbol; symbol <= last_symbol;) {
    const uint64_t field = bits.take(6);
    if (field < kRunOfTwo) {
      symbols_by_length[field].push_back(symbol++);
    } else {
      symbol += field == kRunOfSixOrMore ? 6 + bits.take(8) : 2 + field - kRunOfTwo;
    }
    if (bits.bits_left() < 0) throw_corrupt_exr_chunk();
  }
  constexpr int kTableBits = 14;
  PrefixCode code(kTableBits);
  // The longest words are the lowest.
  for (int length = kRunOfTwo - 1; length > 0; --length) {
    for (const uint32_t symbol : symbols_by_length[length]) {
      if (!code.add(symbol, length)) throw_corrupt_exr_chunk();
    }
  }
  return code;
}

void decode_huffman(Bytes stored, std::span<uint16_t> words) {
  ByteReader header(stored, "EXR");
  const uint32_t first_symbol = header.u32();
  // The last symbol repeats the word before it as often as the next eight bits say.
  const uint32_t repeat_symbol = header.u32();
  header.u32();
  const int64_t bit_count = header.u32();
  header.u32();
  if (repeat_symbol > kWordValues) throw_corrupt_exr_chunk();
  BitReader table_bits(stored.subspan(header.position()));
  const PrefixCode code = read_code(table_bits, first_symbol, repeat_symbol);

  BitReader bits(stored.last(table_bits.bits_left() / 8));
  const int64_t bits_to_spare = bits.bits_left() - bit_count;
  for (size_t at = 0; at < words.size();) {
    const PrefixCode::Match match = code.match(bits.peek());
    if (match.length == 0) throw_corrupt_exr_chunk();
    bits.drop(match.length);
    if (match.symbol != repeat_symbol) {
      words[at++] = match.symbol;
      continue;
    }
    const size_t repeats = bits.take(8);
    if (at == 0 || repeats == 0 || repeats > words.size() - at) throw_corrupt_exr_chunk();
    std::fill_n(&words[at], repeats, words[at - 1]);
    at += repeats;
  }
  if (bits_to_spare < 0 || bits.bits_left() != bits_to_spare) throw_corrupt_exr_chunk();
}

// Each of these two turns a mean and a difference back into the pair of words that they came from.

/// For ranks below 2^14, which leave room for signs.
void unmix_signed(uint16_t& first, uint16_t& second) {
  const int difference = static_cast<int16_t>(second);
  second = first - (difference >> 1);
  first = second + difference;
}

/// For any ranks: the difference is offset by half the range, and everything wraps around.
void unmix_wrapping(uint16_t& first, uint16_t& second) {
  const int difference = second;
  second = first - (difference >> 1);
  first = second + difference - 0x8000;
}

/// From the coarsest grid to the finest. A row or column without a partner stays as it is.
template <void (*kUnmix)(uint16_t&, uint16_t&)>
void undo_wavelet(uint16_t* plane, Extent extent, size_t stride) {
  for (size_t step = std::bit_floor<unsigned>(std::min(extent.width, extent.height)) / 2; step > 0; step /= 2) {
    const size_t columns = extent.width / step;
    const size_t rows = extent.height / step;
    const auto at = [&](size_t x, size_t y) -> uint16_t& { return plane[(y * extent.width + x) * step * stride]; };
    for (size_t y = 0; y + 1 < rows; y += 2) {
      for (size_t x = 0; x < columns; ++x) kUnmix(at(x, y), at(x, y + 1));
    }
    for (size_t y = 0; y < rows; ++y) {
      for (size_t x = 0; x + 1 < columns; x += 2) kUnmix(at(x, y), at(x + 1, y));
    }
  }
}

}  // namespace

Buffer expand_piz(Bytes stored, const ExrChunkLayout& layout, size_t size) {
  ByteReader reader(stored, "EXR");
  const std::vector<uint16_t> alphabet = read_alphabet(reader);
  std::vector<uint16_t> ranks(size / 2);
  decode_huffman(reader.take(reader.u32()), ranks);

  const auto undo = alphabet.size() <= 1 << 14 ? undo_wavelet<unmix_signed> : undo_wavelet<unmix_wrapping>;
  const Buffer chunk(size);
  const size_t pitch = size / layout.extent.height;
  uint16_t* rank = ranks.data();
  uint8_t* channel = chunk.data();
  for (const int sample_size : layout.sample_sizes) {
    for (int word = 0; word < sample_size / 2; ++word) undo(rank + word, layout.extent, sample_size / 2);
    const size_t row_bytes = layout.extent.width * sample_size;
    for (int y = 0; y < layout.extent.height; ++y) {
      for (size_t at = 0; at < row_bytes; at += 2, ++rank) {
        if (*rank >= alphabet.size()) throw_corrupt_exr_chunk();
        std::memcpy(channel + y * pitch + at, &alphabet[*rank], 2);
      }
    }
    channel += row_bytes;
  }
  return chunk;
}

}  // namespace texbake
