#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>
#include <string_view>
#include <vector>

#include "texbake/diagnostic.h"
#include "texbake/formats/text_bytes.h"

namespace texbake {

enum class Endian : uint8_t { Little, Big };

inline bool starts_with(Bytes bytes, std::string_view prefix) { return as_text(bytes).starts_with(prefix); }

constexpr size_t round_up(size_t size, size_t multiple) { return (size + multiple - 1) / multiple * multiple; }

/// Throw Errors that end with the remedy. `kind` names the format, such as "PNG".
[[noreturn]] void throw_truncated(std::string_view kind);
[[noreturn]] void throw_damaged(std::string_view kind, std::string_view cause);
[[noreturn]] void throw_too_little_data(std::string_view kind);
[[noreturn]] void throw_unsupported(std::string_view kind, std::string_view feature);

/// The warning for a file that breaks its format's rules but has every pixel.
Diagnostic flaw(std::string_view kind, std::string_view cause);

/// Reads fields in order. Reading past the end throws.
class ByteReader {
 public:
  ByteReader(Bytes bytes, std::string_view kind, Endian endian = Endian::Little)
      : bytes_(bytes), kind_(kind), endian_(endian) {}

  size_t position() const { return position_; }
  size_t remaining() const { return bytes_.size() - position_; }
  void require(uint64_t count) const {
    if (count > remaining()) throw_truncated(kind_);
  }
  void seek(uint64_t position) {
    position_ = 0;
    take(position);
  }
  Bytes take(uint64_t count) {
    require(count);
    position_ += count;
    return bytes_.subspan(position_ - count, count);
  }
  /// Takes the terminator too, but leaves it out of the text.
  std::string_view text_until(char terminator) {
    const size_t length = as_text(bytes_.subspan(position_)).find(terminator);
    const Bytes text = take(length);
    take(1);
    return as_text(text);
  }

  uint64_t number(int size) {
    const Bytes bytes = take(size);
    uint64_t value = 0;
    for (int i = 0; i < size; ++i) value = value << 8 | bytes[endian_ == Endian::Big ? i : size - 1 - i];
    return value;
  }
  uint8_t u8() { return static_cast<uint8_t>(number(1)); }
  uint16_t u16() { return static_cast<uint16_t>(number(2)); }
  uint32_t u32() { return static_cast<uint32_t>(number(4)); }
  int32_t i32() { return static_cast<int32_t>(u32()); }
  uint64_t u64() { return number(8); }
  /// A 32-bit size or count. Values past INT_MAX become INT_MAX, which every limit then refuses.
  int count() { return static_cast<int>(std::min<uint32_t>(u32(), INT_MAX)); }

 private:
  Bytes bytes_;
  std::string_view kind_;
  Endian endian_;
  size_t position_ = 0;
};

/// Builds a file or its header field by field.
class ByteWriter {
 public:
  explicit ByteWriter(Endian endian = Endian::Little) : endian_(endian) {}

  Bytes bytes() const { return bytes_; }
  size_t size() const { return bytes_.size(); }

  ByteWriter& number(uint64_t value, int size) {
    for (int i = 0; i < size; ++i) {
      bytes_.push_back(static_cast<uint8_t>(value >> 8 * (endian_ == Endian::Big ? size - 1 - i : i)));
    }
    return *this;
  }
  ByteWriter& u8(uint64_t value) { return number(value, 1); }
  ByteWriter& u16(uint64_t value) { return number(value, 2); }
  ByteWriter& u32(uint64_t value) { return number(value, 4); }
  ByteWriter& u64(uint64_t value) { return number(value, 8); }
  ByteWriter& text(std::string_view letters) { return append(as_bytes(letters)); }
  ByteWriter& append(Bytes more);
  ByteWriter& zeros(size_t count) {
    bytes_.resize(size() + count);
    return *this;
  }
  ByteWriter& pad_to_multiple(size_t multiple) { return zeros(round_up(size(), multiple) - size()); }

 private:
  std::vector<uint8_t> bytes_;
  Endian endian_;
};

}  // namespace texbake
