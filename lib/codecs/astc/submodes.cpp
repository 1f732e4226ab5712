#include "codecs/astc/submodes.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "codecs/astc/quantization.h"

namespace texbake::astc {
namespace {

struct Submode {
  int shift;
  /// For each value, from bit 7 down to where its own field starts. A pair of characters is a field's letter and the
  /// number of one of its bits in hexadecimal, or = and a constant. The major channel's letter is m.
  std::array<std::string_view, 6> top_bits;
};

/// `letters` names each value's own field, in capitals if it has a sign.
constexpr Submodes tabulate(std::string_view letters, std::initializer_list<Submode> submodes) {
  Submodes table = {};
  for (const Submode& submode : submodes) {
    const int number = table.count++;
    table.shifts[number] = submode.shift;
    int fewest_bits = 8;
    for (size_t value = 0; value < letters.size(); ++value) {
      const std::string_view text = submode.top_bits[value];
      const int own_bits = 8 - static_cast<int>(text.size() + 1) / 3;
      table.fields[value].bits[number] = table.fields[value].own_bits[number] = own_bits;
      fewest_bits = std::min(fewest_bits, own_bits - (letters[value] < 'a' ? 1 : 0));
      for (size_t at = 0; at < text.size(); at += 3) {
        const size_t place = 4 * value + 3 - at / 3;
        const size_t digit = std::string_view("0123456789AB").find(text[at + 1]);
        if (text[at] == '=') {
          table.marks[place / 8][number] |= digit << place % 8;
          table.mark_places[number] |= 1U << place;
          continue;
        }
        SubmodeField& field = text[at] == 'm' ? table.major : table.fields[letters.find(text[at])];
        field.places[digit - field.own_bits[number]][number] = place;
        field.strays = std::max(field.strays, ++field.bits[number] - field.own_bits[number]);
      }
    }
    while (kRanges[table.coarsest_range[number]].levels() << fewest_bits < 256) ++table.coarsest_range[number];
  }
  return table;
}

}  // namespace

constexpr Submodes kLumaSubmodes = tabulate("yd", {{1, {"=0", "yA y9 y8 y7"}}, {2, {"=1", "y9 y8 y7"}}});

constexpr Submodes kScaledSubmodes = tabulate("rgbs", {{1, {"=0 =0", "m0 r9 r8", "m1 r7 rA", "r6"}},
                                                       {1, {"=0 =1", "m0 r8", "m1 r7", "r6 rA r9"}},
                                                       {2, {"=1 =0", "m0 r9 r8", "m1 r7 r6", ""}},
                                                       {3, {"=1 =1", "m0 r8", "m1 r7", "r6"}},
                                                       {4, {"m1 m0", "=1", "=1", "r6 r7"}},
                                                       {5, {"=1 =1", "=1", "=1", "r6"}}});

// The specification calls p and q b0 and b1, and P and Q d0 and d1.
constexpr Submodes kColorSubmodes = tabulate("acpqPQ", {{3, {"", "=0 a8", "=0", "=0", "m0", "m1"}},
                                                        {3, {"", "=1 a8", "=0", "=0", "m0 p7", "m1 q7"}},
                                                        {2, {"", "=0 a8", "=1 a9", "=0 c6", "m0", "m1"}},
                                                        {2, {"", "=1 a8", "=1", "=0", "m0 a9", "m1 c6"}},
                                                        {1, {"", "=0 a8", "=0", "=1", "m0 p7 a9", "m1 q7 aA"}},
                                                        {1, {"", "=1 a8", "=0 a9", "=1 aA", "m0 c7", "m1 c6"}},
                                                        {0, {"", "=0 a8", "=1", "=1", "m0 aB a9", "m1 c6 aA"}},
                                                        {0, {"", "=1 a8", "=1 a9", "=1 aA", "m0 aB", "m1 c6"}}});

}  // namespace texbake::astc
