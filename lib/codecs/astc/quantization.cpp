#include "codecs/astc/quantization.h"

#include <algorithm>
#include <string_view>
#include <vector>

namespace texbake::astc {
namespace {

/// The specification's B and C for a range with a digit. Letters name the plain bits, from a for the lowest.
struct Spread {
  std::string_view bits;
  int digit_scale = 0;
};

constexpr std::array<Spread, kRanges.size()> kEndpointSpreads = {{
    {},
    {},
    {},
    {},
    {"", 204},
    {},
    {"", 113},
    {"b000b0bb0", 93},
    {},
    {"b0000bb00", 54},
    {"cb000cbcb", 44},
    {},
    {"cb0000cbc", 26},
    {"dcb000dcb", 22},
    {},
    {"dcb0000dc", 13},
    {"edcb000ed", 11},
    {},
    {"edcb0000e", 6},
    {"fedcb000f", 5},
    {},
}};

constexpr std::array<Spread, kWeightRanges> kWeightSpreads = {
    {{}, {}, {}, {}, {"", 50}, {}, {"", 28}, {"b000b0b", 23}, {}, {"b0000b0", 13}, {"cb000cb", 11}, {}}};

/// Widens a code to `width` bits.
int unquantize(int code, IntegerRange range, const Spread& spread, int width) {
  int value = 0;
  if (range.radix == 1) {
    for (int shift = width - range.bits; shift > -range.bits; shift -= range.bits) {
      value |= shift >= 0 ? code << shift : code >> -shift;
    }
    return value;
  }
  for (const char letter : spread.bits) value = value << 1 | (letter == '0' ? 0 : code >> (letter - 'a') & 1);
  const int mirror = (code & 1) != 0 ? (2 << width) - 1 : 0;
  return (mirror & 1 << (width - 1)) | (((code >> range.bits) * spread.digit_scale + value) ^ mirror) >> 2;
}

Code split(int code, IntegerRange range) {
  return {static_cast<uint8_t>(code & ((1 << range.bits) - 1)), static_cast<uint8_t>(code >> range.bits)};
}

void add_endpoint_range(int range, Quantization& tables) {
  tables.endpoint_levels[range] = kRanges[range].levels();
  std::vector<int> values(kRanges[range].levels());
  for (int code = 0; code < kRanges[range].levels(); ++code) {
    values[code] = unquantize(code, kRanges[range], kEndpointSpreads[range], 8);
    tables.endpoint_values[range][code] = values[code];
    tables.endpoint_codes[range][values[code]] = split(code, kRanges[range]);
  }
  std::sort(values.begin(), values.end());
  int32_t* neighbours = &tables.endpoint_neighbours[range * 256];
  for (size_t i = 1; i < values.size(); ++i) {
    std::fill(neighbours + values[i - 1], neighbours + 256, values[i - 1] | values[i] << 8);
  }
}

void add_weight_range(int range, Quantization& tables) {
  const int levels = kRanges[range].levels();
  std::vector<int> values(levels);
  for (int code = 0; code < levels; ++code) {
    if (kRanges[range].bits == 0) {
      values[code] = 64 * code / (levels - 1);
    } else {
      const int value = unquantize(code, kRanges[range], kWeightSpreads[range], 6);
      values[code] = value > 32 ? value + 1 : value;
    }
    tables.weight_values[range][code] = values[code];
    tables.weight_codes[range][values[code]] = split(code, kRanges[range]);
  }
  std::sort(values.begin(), values.end());
  const int last = (levels - 1) / 2;
  float step = last == 0 ? 64 : 0;
  for (int k = 1; k <= last; ++k) step = std::max(step, static_cast<float>(values[k]) / k);
  for (int k = 1; k <= last; ++k) tables.shortfalls[range] += (k * step - values[k]) / (last + 1);
  tables.weight_steps[range] = step;
  tables.last_levels[range] = last;
}

}  // namespace

const Quantization& quantization() {
  static const Quantization tables = [] {
    Quantization built;
    for (int range = kCoarsestEndpointRange; range <= kFinestEndpointRange; ++range) add_endpoint_range(range, built);
    for (int range = 0; range < kWeightRanges; ++range) add_weight_range(range, built);
    return built;
  }();
  return tables;
}

}  // namespace texbake::astc
