// Chooses a BC6H mode for each lane, and rounds endpoints to it.

#if defined(TEXBAKE_CODECS_BPTC_BC6H_GRID_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_BPTC_BC6H_GRID_INL_H
#undef TEXBAKE_CODECS_BPTC_BC6H_GRID_INL_H
#else
#define TEXBAKE_CODECS_BPTC_BC6H_GRID_INL_H
#endif

#include "codecs/bptc/bc6h_modes.h"
#include "simd/line_fit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::bc67 {

// BC6H interpolates the bit patterns of half floats, so values here are those patterns, negated for negative numbers.

inline constexpr float kLargestHalfBits = 0x7BFF;

/// RGB, two for each region.
using HdrEnds = std::array<Vector<3>, 4>;

/// The values that endpoints can take in each lane's mode.
class HdrGrid {
 public:
  /// Picks the finest mode whose deltas span at least the share `coverage` of the distances from the first endpoint.
  HWY_NOINLINE HdrGrid(const HdrEnds& ends, int regions, bool is_signed, float coverage) : is_signed_(is_signed) {
    const I16 bits = choose_mode(distances_from_first(ends, regions, coverage), regions);
    step_ = power_of_two(splat(16) - bits) * finest_step();
    inverse_step_ = splat_float(1) / step_;
    last_code_ = power_of_two(bits - splat(is_signed ? 1 : 0)) + -1;
    centre_ = select(bits == splat(16), splat_float(0), splat_float(0.5f));
  }

  /// An index into kBc6hModes.
  I16 mode() const { return mode_; }
  const F32& step() const { return step_; }

  HWY_INLINE F32 nearest_code(const F32& value) const {
    const F32 steps = (is_signed_ ? abs(value) : value) * inverse_step_ - centre_;
    const F32 limited = min(max(steps, splat_float(0)), last_code_);
    const F32 code = to_float(round_small(limited));
    return is_signed_ ? with_sign_of(code, value) : code;
  }

  /// The nearest code that a delta from `base` reaches.
  HWY_INLINE F32 within_reach(const F32& code, const F32& base, size_t c) const {
    return min(max(code, base - reaches_[c] + -1), base + reaches_[c]);
  }

  /// Codes stand for the middle of their step, except that the outermost ones are 0 and the largest half float.
  HWY_INLINE F32 value_of(const F32& code) const {
    const F32 size = abs(code);
    const F32 at_limit = max(size - last_code_ + 1, splat_float(0));
    const F32 value = (size + min(size, centre_) + at_limit) * step_;
    return with_sign_of(min(value, splat_float(kLargestHalfBits + 0.5f)), code);
  }

 private:
  /// What one code adds with 16-bit endpoints, which the decoder scales by this.
  float finest_step() const { return is_signed_ ? 31.0f / 32 : 31.0f / 64; }

  static HWY_INLINE Rgb distances_from_first(const HdrEnds& ends, int regions, float coverage) {
    Rgb distances;
    for (size_t c = 0; c < 3; ++c) {
      F32 distance = abs(ends[1][c] - ends[0][c]);
      for (int e = 2; e < 2 * regions; ++e) distance = max(distance, abs(ends[e][c] - ends[0][c]));
      distances[c] = round_to_int(distance * coverage);
    }
    return distances;
  }

  /// Sets the mode and its reaches, and returns its bits per endpoint.
  HWY_INLINE I16 choose_mode(const Rgb& distances, int regions) {
    I16 bits = mode_ = zero();
    Rgb reaches = {zero(), zero(), zero()};
    for (int m = bptc::kBc6hModes.size() - 1; m >= 0; --m) {
      const bptc::Bc6hMode& mode = bptc::kBc6hModes[m];
      if (mode.regions != regions) continue;
      I16 excess = zero();
      for (size_t c = 0; c < 3 && mode.has_deltas(); ++c) {
        const int limit = static_cast<int>((reach_of(mode, c) << (16 - mode.endpoint_bits)) * finest_step());
        excess = hn::Max(excess, distances[c] - splat(limit));
      }
      const Mask fits = excess == zero();
      mode_ = select(fits, splat(m), mode_);
      bits = select(fits, splat(mode.endpoint_bits), bits);
      for (size_t c = 0; c < 3; ++c) reaches[c] = select(fits, splat(reach_of(mode, c)), reaches[c]);
    }
    for (size_t c = 0; c < 3; ++c) reaches_[c] = to_float(reaches[c]);
    return bits;
  }

  static constexpr int reach_of(const bptc::Bc6hMode& mode, size_t c) {
    return mode.has_deltas() ? (1 << (mode.delta_bits[c] - 1)) - 1 : INT16_MAX;
  }

  static HWY_INLINE F32 power_of_two(I16 exponent) {
    return float_from_bits(pair_up(zero(), hn::ShiftLeft<7>(exponent + splat(127))));
  }

  bool is_signed_;
  I16 mode_;
  F32 step_;
  F32 inverse_step_;
  F32 last_code_;
  F32 centre_;
  Vector<3> reaches_;
};

}  // namespace texbake::HWY_NAMESPACE::bc67
HWY_AFTER_NAMESPACE();

#endif
