// Reads the HDR endpoint modes, by the tables from which the encoder writes them.

#include "codecs/astc/hdr_ends.h"

#include <algorithm>
#include <utility>

#include "codecs/astc/submodes.h"

namespace texbake::astc {
namespace {

constexpr int kHighest = 0xFFF, kOne = 0x780;

/// In the order in which the block stores them.
using Values = std::array<int, 8>;

Values values_of(const std::array<PackedColor, 2>& stored) {
  Values values;
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<uint8_t>(stored[i % 2] >> 8 * (i / 2));
  return values;
}

int with_sign(int value, int bits) { return value - (value >> (bits - 1) << bits); }

/// Finds which submode some values are in, and gathers its fields.
class Fields {
 public:
  Fields(const Submodes& submodes, const Values& values) : submodes_(submodes), values_(values) {
    for (size_t i = 0; i < submodes.fields.size(); ++i) top_bits_ |= values[i] >> 4 << 4 * i;
    // Later submodes are marked by what would be a fourth major channel in earlier ones.
    for (submode_ = submodes.count - 1; !is_marked();) --submode_;
  }

  int submode() const { return submode_; }
  int major_channel() const { return gather(submodes_.major, 0); }
  int operator[](size_t i) const { return gather(submodes_.fields[i], values_[i]) << submodes_.shifts[submode_]; }
  int with_its_sign(size_t i) const {
    return with_sign((*this)[i], submodes_.fields[i].bits[submode_] + submodes_.shifts[submode_]);
  }

 private:
  bool is_marked() const {
    uint32_t marks = 0;
    for (size_t i = 0; i < submodes_.marks.size(); ++i) marks |= submodes_.marks[i][submode_] << 8 * i;
    return (top_bits_ & submodes_.mark_places[submode_]) == marks;
  }

  int gather(const SubmodeField& field, int own_value) const {
    const int own_bits = field.own_bits[submode_];
    int number = own_value & ((1 << own_bits) - 1);
    for (int bit = own_bits; bit < field.bits[submode_]; ++bit)
      number |= static_cast<int>(top_bits_ >> field.places[bit - own_bits][submode_] & 1) << bit;
    return number;
  }

  const Submodes& submodes_;
  const Values& values_;
  uint32_t top_bits_ = 0;
  int submode_;
};

Ends greys(int lower, int upper) { return {{{lower, lower, lower, kOne}, {upper, upper, upper, kOne}}}; }

/// The major channel is stored in red's place.
Ends with_major_channel(Ends ends, int channel) {
  for (Rgba& end : ends) std::swap(end[0], end[channel]);
  return ends;
}

/// Values in falling order stand for those halfway between the others.
Ends wide_luma(const Values& v) {
  return v[0] <= v[1] ? greys(16 * v[0], 16 * v[1]) : greys(16 * v[1] + 8, 16 * v[0] - 8);
}

Ends narrow_luma(const Values& values) {
  const Fields fields(kLumaSubmodes, values);
  return greys(fields[0], fields[0] + fields[1]);
}

Ends scaled_color(const Values& values) {
  const Fields fields(kScaledSubmodes, values);
  Ends ends = greys(fields[0] - fields[3], fields[0]);
  for (size_t c = 1; c < 3; ++c) {
    ends[1][c] = fields.submode() == kAbsoluteScaledSubmode ? fields[c] : fields[0] - fields[c];
    ends[0][c] = ends[1][c] - fields[3];
  }
  return with_major_channel(ends, fields.major_channel());
}

Ends color(const Values& v) {
  constexpr int kNoMajorChannel = 3;
  const Fields fields(kColorSubmodes, v);
  if (fields.major_channel() == kNoMajorChannel) {
    const auto end = [&](size_t i) { return Rgba{16 * v[i], 16 * v[2 + i], 32 * (v[4 + i] & 0x7F), kOne}; };
    return {end(0), end(1)};
  }
  Ends ends = greys(fields[0] - fields[1], fields[0]);
  for (size_t c = 1; c < 3; ++c) {
    ends[1][c] -= fields[1 + c];
    ends[0][c] -= fields[1 + c] + fields.with_its_sign(3 + c);
  }
  return with_major_channel(ends, fields.major_channel());
}

/// The top bits of the two values say how many of the second's other seven belong to the base, not to the offset.
std::array<int, 2> alphas(int first, int second) {
  constexpr int kNoOffset = 3;
  const int precision = first >> 7 | second >> 7 << 1;
  first &= 0x7F;
  second &= 0x7F;
  if (precision == kNoOffset) return {32 * first, 32 * second};
  const int offset_bits = 6 - precision;
  const int step = 16 >> precision;
  const int base = first | second >> offset_bits << 7;
  return {step * base, step * (base + with_sign(second & ((1 << offset_bits) - 1), offset_bits))};
}

Ends color_ends_of(int mode, const Values& values) {
  switch (mode) {
    case kHdrLuma: return wide_luma(values);
    case kHdrLuma + 1: return narrow_luma(values);
    case kHdrScaled: return scaled_color(values);
    default: return color(values);
  }
}

}  // namespace

Ends hdr_ends_of(int mode, const std::array<PackedColor, 2>& stored) {
  const Values values = values_of(stored);
  Ends ends = color_ends_of(mode, values);
  for (size_t i = 0; i < ends.size(); ++i) {
    if (mode >= kHdrColorAlpha) ends[i][3] = mode == kHdrColorAlpha ? values[6 + i] : alphas(values[6], values[7])[i];
    for (int& value : ends[i]) value = std::clamp(value, 0, kHighest);
  }
  return ends;
}

}  // namespace texbake::astc
