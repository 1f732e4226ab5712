#pragma once

// The fourteen block layouts of BC6H.

#include <span>
#include <string_view>

#include "codecs/bptc/bptc_tables.h"

namespace texbake::bptc {

inline constexpr int kBc6hPartitionBits = 5;

/// A run of bits from one channel of one of the four endpoints.
struct Field {
  uint8_t endpoint;
  uint8_t channel;
  uint8_t shift;
  uint8_t bits;
};

/// The endpoint fields in the order in which a block stores them.
class FieldList {
 public:
  /// "g2:3-0" is bits 0 to 3 of the green of endpoint 2. As in the specification, rising numbers mean reversed bits.
  constexpr explicit FieldList(std::string_view text) {
    for (size_t at = 0; at < text.size(); ++at) {
      const auto channel = static_cast<uint8_t>(std::string_view("rgb").find(text[at]));
      const uint8_t endpoint = read_number(text, at);
      const uint8_t left = read_number(text, at);
      const uint8_t right = at < text.size() && text[at] == '-' ? read_number(text, at) : left;
      if (left > right) fields_[size_++] = {endpoint, channel, right, static_cast<uint8_t>(left - right + 1)};
      for (int bit = right; bit >= left; --bit) fields_[size_++] = {endpoint, channel, static_cast<uint8_t>(bit), 1};
    }
  }

  constexpr std::span<const Field> all() const { return {fields_.data(), size_}; }

 private:
  /// Skips one character first.
  static constexpr uint8_t read_number(std::string_view text, size_t& at) {
    int number = 0;
    for (++at; at < text.size() && text[at] >= '0' && text[at] <= '9'; ++at) number = number * 10 + text[at] - '0';
    return number;
  }

  std::array<Field, 24> fields_ = {};
  size_t size_ = 0;
};

struct Bc6hMode {
  /// The block's first bits.
  int number;
  int regions;
  int endpoint_bits;
  /// What is stored for each endpoint but the first: a difference from it, unless this is `endpoint_bits`.
  std::array<int, 3> delta_bits;
  FieldList fields;

  constexpr int number_bits() const { return number < 2 ? 2 : 5; }
  constexpr bool has_deltas() const { return delta_bits[0] != endpoint_bits; }
};

constexpr int bc6h_index_bits(int regions) { return regions == 1 ? 4 : 3; }

/// One region, then two; the finest endpoints first.
inline constexpr std::array<Bc6hMode, 14> kBc6hModes = {{
    {15, 1, 16, {4, 4, 4}, FieldList("r0:9-0 g0:9-0 b0:9-0 r1:3-0 r0:10-15 g1:3-0 g0:10-15 b1:3-0 b0:10-15")},
    {11, 1, 12, {8, 8, 8}, FieldList("r0:9-0 g0:9-0 b0:9-0 r1:7-0 r0:10-11 g1:7-0 g0:10-11 b1:7-0 b0:10-11")},
    {7, 1, 11, {9, 9, 9}, FieldList("r0:9-0 g0:9-0 b0:9-0 r1:8-0 r0:10 g1:8-0 g0:10 b1:8-0 b0:10")},
    {3, 1, 10, {10, 10, 10}, FieldList("r0:9-0 g0:9-0 b0:9-0 r1:9-0 g1:9-0 b1:9-0")},
    {2,
     2,
     11,
     {5, 4, 4},
     FieldList("r0:9-0 g0:9-0 b0:9-0 r1:4-0 r0:10 g2:3-0 g1:3-0 g0:10 b3:0 g3:3-0 b1:3-0 b0:10 b3:1 b2:3-0 r2:4-0 b3:2 "
               "r3:4-0 b3:3")},
    {6,
     2,
     11,
     {4, 5, 4},
     FieldList("r0:9-0 g0:9-0 b0:9-0 r1:3-0 r0:10 g3:4 g2:3-0 g1:4-0 g0:10 g3:3-0 b1:3-0 b0:10 b3:1 b2:3-0 r2:3-0 b3:0 "
               "b3:2 r3:3-0 g2:4 b3:3")},
    {10,
     2,
     11,
     {4, 4, 5},
     FieldList("r0:9-0 g0:9-0 b0:9-0 r1:3-0 r0:10 b2:4 g2:3-0 g1:3-0 g0:10 b3:0 g3:3-0 b1:4-0 b0:10 b2:3-0 r2:3-0 b3:1 "
               "b3:2 r3:3-0 b3:4 b3:3")},
    {0,
     2,
     10,
     {5, 5, 5},
     FieldList("g2:4 b2:4 b3:4 r0:9-0 g0:9-0 b0:9-0 r1:4-0 g3:4 g2:3-0 g1:4-0 b3:0 g3:3-0 b1:4-0 b3:1 b2:3-0 r2:4-0 "
               "b3:2 r3:4-0 b3:3")},
    {14,
     2,
     9,
     {5, 5, 5},
     FieldList("r0:8-0 b2:4 g0:8-0 g2:4 b0:8-0 b3:4 r1:4-0 g3:4 g2:3-0 g1:4-0 b3:0 g3:3-0 b1:4-0 b3:1 b2:3-0 r2:4-0 "
               "b3:2 r3:4-0 b3:3")},
    {18,
     2,
     8,
     {6, 5, 5},
     FieldList("r0:7-0 g3:4 b2:4 g0:7-0 b3:2 g2:4 b0:7-0 b3:3 b3:4 r1:5-0 g2:3-0 g1:4-0 b3:0 g3:3-0 b1:4-0 b3:1 b2:3-0 "
               "r2:5-0 r3:5-0")},
    {22,
     2,
     8,
     {5, 6, 5},
     FieldList("r0:7-0 b3:0 b2:4 g0:7-0 g2:5 g2:4 b0:7-0 g3:5 b3:4 r1:4-0 g3:4 g2:3-0 g1:5-0 g3:3-0 b1:4-0 b3:1 b2:3-0 "
               "r2:4-0 b3:2 r3:4-0 b3:3")},
    {26,
     2,
     8,
     {5, 5, 6},
     FieldList("r0:7-0 b3:1 b2:4 g0:7-0 b2:5 g2:4 b0:7-0 b3:5 b3:4 r1:4-0 g3:4 g2:3-0 g1:4-0 b3:0 g3:3-0 b1:5-0 b2:3-0 "
               "r2:4-0 b3:2 r3:4-0 b3:3")},
    {1,
     2,
     7,
     {6, 6, 6},
     FieldList("g2:5 g3:4 g3:5 r0:6-0 b3:0 b3:1 b2:4 g0:6-0 b2:5 b3:2 g2:4 b0:6-0 b3:3 b3:5 b3:4 r1:5-0 g2:3-0 g1:5-0 "
               "g3:3-0 b1:5-0 b2:3-0 r2:5-0 r3:5-0")},
    {30,
     2,
     6,
     {6, 6, 6},
     FieldList("r0:5-0 g3:4 b3:0 b3:1 b2:4 g0:5-0 g2:5 b2:5 b3:2 g2:4 b0:5-0 g3:5 b3:3 b3:5 b3:4 r1:5-0 g2:3-0 g1:5-0 "
               "g3:3-0 b1:5-0 b2:3-0 r2:5-0 r3:5-0")},
}};

}  // namespace texbake::bptc
