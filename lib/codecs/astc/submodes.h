#pragma once

// How the HDR endpoint modes spread their fields over a partition's stored values. Each mode has submodes, which trade
// the precision of the fields for their reach.

#include <array>
#include <cstdint>

namespace texbake::astc {

/// HDR endpoints have 12 bits, of which 128 steps make a stop.
inline constexpr float kHighestHdrEndpoint = 0xF80;

/// A byte for each submode, so that a vector can look them up.
using BySubmode = std::array<uint8_t, 16>;

/// The top four bits of every value make one word, the first value's lowest. Bits that stray from their field's own
/// value are given by their places in that word.
struct SubmodeField {
  BySubmode bits;
  /// How many of them are the lowest bits of the field's own value.
  BySubmode own_bits;
  /// Where each further bit goes.
  std::array<BySubmode, 5> places;
  /// The most further bits in any submode.
  int strays;
};

struct Submodes {
  int count;
  /// Fields are multiplied by 2 to this power.
  BySubmode shifts;
  /// One for each value.
  std::array<SubmodeField, 6> fields;
  /// The number of the major channel, which has no value of its own.
  SubmodeField major;
  /// The bits that name the submode, as bytes of the word of top bits.
  std::array<BySubmode, 3> marks;
  /// Where those lie in that word.
  std::array<uint32_t, 8> mark_places;
  /// A coarser endpoint range cannot set each value's top bits at will.
  BySubmode coarsest_range;
};

/// Mode 3: the lower end, and the rise.
extern const Submodes kLumaSubmodes;
/// Mode 7: the upper end's major channel, how far the other two lie below it, and how far the lower end does.
extern const Submodes kScaledSubmodes;
/// The one that stores the other two channels as they are, and has red for its major channel.
inline constexpr int kAbsoluteScaledSubmode = 5;
/// Mode 11: the upper end's major channel, its rise, how far the other two lie below it, and how much more each rises.
extern const Submodes kColorSubmodes;

}  // namespace texbake::astc
