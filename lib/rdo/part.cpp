#include "rdo/part.h"

namespace texbake::rdo {

std::array<uint8_t, 16> best_of_four_selectors(const Part& part, Bits bits, const ReferenceBlock& reference,
                                               const std::array<std::array<uint8_t, 4>, 4>& fills) {
  std::array<uint8_t, 16> best = {};
  std::array<float, 16> least = {};
  for (uint8_t selector = 0; selector < 4; ++selector) {
    std::copy(fills[selector].begin(), fills[selector].end(), bits.begin() + 4);
    Texels decoded;
    part.decode(bits, decoded);
    const std::array<float, 16> errors = reference.texel_errors(decoded);
    if (selector == 0) least = errors;
    for (size_t i = 0; i < 16; ++i) {
      best[i] += (errors[i] < least[i]) * (selector - best[i]);
      least[i] = std::min(least[i], errors[i]);
    }
  }
  return best;
}

LineFit::LineFit(const ReferenceBlock& reference, size_t channel, std::span<const int16_t> positions, int length,
                 unsigned members) {
  // A table, unlike a shift, lets the compiler use vectors.
  static constexpr auto kBits = [] {
    std::array<uint16_t, kMaxTexels> bits = {};
    for (size_t i = 0; i < bits.size(); ++i) bits[i] = 1 << i % 16;
    return bits;
  }();
  int count = 0;
  int position_sum = 0;
  int square_sum = 0;
  int value_sum = 0;
  int product_sum = 0;
  with_texel_count(static_cast<int>(positions.size()), [&](auto texels) {
#pragma GCC unroll 1
    for (int i = 0, end = texels; i < end; ++i) {
      const auto counts = static_cast<int16_t>(((static_cast<uint16_t>(members) & kBits[i]) != 0 ? -1 : 0) &
                                               reference.visible(channel)[i]);
      const auto position = static_cast<int16_t>(positions[i] & counts);
      const auto value = static_cast<int16_t>(reference.source()[channel][i] & counts);
      count -= counts;
      position_sum += position;
      square_sum += position * position;
      value_sum += value;
      product_sum += position * value;
    }
  });
  const int determinant = count * square_sum - position_sum * position_sum;
  const int64_t covariance = int64_t{count} * product_sum - int64_t{position_sum} * value_sum;
  const float slope = determinant == 0 ? 0 : static_cast<float>(covariance) / determinant;
  const float start = (value_sum - slope * position_sum) / std::max(count, 1);
  ends_ = {start / kStep, (start + slope * length) / kStep};
  second_squares_ = square_sum;
  products_ = length * position_sum - square_sum;
  first_squares_ = count * length * length - 2 * length * position_sum + square_sum;
}

}  // namespace texbake::rdo
