// Encodes a group of UASTC blocks in a given mode.

#if defined(TEXBAKE_CODECS_UASTC_UASTC_TRIAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_UASTC_UASTC_TRIAL_INL_H
#undef TEXBAKE_CODECS_UASTC_UASTC_TRIAL_INL_H
#else
#define TEXBAKE_CODECS_UASTC_UASTC_TRIAL_INL_H
#endif

#include "codecs/uastc/uastc_line-inl.h"
#include "texbake/codec.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::uastc_lanes {

using Words = bc67::BptcWords;

/// Appends fields to a block whose other bits stay 0.
class FieldWriter {
 public:
  HWY_INLINE FieldWriter() { words_.fill(zero()); }

  /// The value must fit `bits`, which is at most 16.
  HWY_INLINE void put(I16 value, int bits) {
    const int shift = size_ % 16;
    if (bits > 0) words_[size_ / 16] |= hn::ShiftLeftSame(value, shift);
    if (shift + bits > 16) words_[size_ / 16 + 1] |= as_signed(hn::ShiftRightSame(as_unsigned(value), 16 - shift));
    size_ += bits;
  }
  HWY_INLINE void skip_to(int position) { size_ = position; }
  const Words& words() const { return words_; }

 private:
  Words words_;
  int size_ = 0;
};

HWY_INLINE Words pack_solid(const Texels& texels) {
  constexpr Mode kMode = uastc::kModes[uastc::kSolidMode];
  FieldWriter writer;
  writer.put(splat(kMode.prefix), kMode.prefix_bits);
  for (const Plane& plane : texels) writer.put(plane[0], 8);
  return writer.words();
}

/// The blocks to encode, and how their errors count.
struct Blocks {
  const Texels& texels;
  const ChannelWeights& weights;
  bool srgb;
};

/// The best encoding that a search finds in one mode. The error leaves out alpha if the mode has none.
class Trial {
 public:
  /// `variant` is each block's pattern, or the channel of its second plane.
  HWY_NOINLINE Trial(const Blocks& blocks, const Mode& mode, I16 variant, const uastc::LineEffort& effort)
      : blocks_(blocks), mode_(mode), effort_(effort), variant_(variant), error_(splat_float(0)) {
    for (int stored = 0; stored < mode.channels; ++stored) {
      const int c = mode.channel_of(stored);
      channels_[stored] = {&blocks.texels[c], splat_float(blocks.weights[c])};
    }
    if (mode.channels == 2)
      channels_[0].importance = splat_float(blocks.weights[0] + blocks.weights[1] + blocks.weights[2]);
    for (int plane = 0; plane < mode.planes; ++plane) fill(indices_[plane], zero());
    if (mode.planes == 2) {
      fit_planes();
    } else {
      fit_subsets();
    }
  }

  const F32& error() const { return error_; }

  HWY_NOINLINE Words pack() const {
    FieldWriter writer;
    writer.put(splat(mode_.prefix), mode_.prefix_bits);
    writer.skip_to(mode_.etc_hints_position() + mode_.etc_hint_bits());
    writer.put(variant_, mode_.variant_bits());
    put_endpoints(writer);
    if (mode_.subsets() > 1) {
      put_divided_indices(writer);
    } else {
      for (size_t i = 0; i < 16; ++i) {
        for (int plane = 0; plane < mode_.planes; ++plane)
          writer.put(indices_[plane][i], mode_.index_bits - (i == 0 ? 1 : 0));
      }
    }
    return writer.words();
  }

 private:
  HWY_INLINE void fit_subsets() {
    Plane members;
    for (int subset = 0; subset < mode_.subsets(); ++subset) {
      find_members(subset, members);
      fit(0, mode_.channels, subset, 0, members);
    }
  }

  /// Also notes the subset's anchor.
  HWY_INLINE void find_members(int subset, Plane& members) {
    anchors_[subset] = zero();
    if (mode_.subsets() == 1) return fill(members, splat(-1));
    alignas(64) std::array<int16_t, kLanes> lanes;
    hn::Store(variant_, D16(), lanes.data());
    for (int16_t& lane : lanes) lane = static_cast<int16_t>(mode_.patterns[lane].members(subset));
    I16 bits = hn::Load(D16(), lanes.data());
    for (int i = 15; i >= 0; --i, bits += bits) {
      members[i] = hn::BroadcastSignBit(bits);
      anchors_[subset] = select(bits < zero(), splat(i), anchors_[subset]);
    }
  }

  /// The channel of the second plane trades places with the last one for the fit, and its ends trade back.
  HWY_NOINLINE void fit_planes() {
    const int last = mode_.channels - 1;
    const auto trades = [&](int c) HWY_ATTR { return variant_ == splat(c); };
    Texels traded;
    copy(*channels_[last].texels, traded[last]);
    for (int c = 0; c < last; ++c) {
      for (size_t i = 0; i < 16; ++i) {
        traded[c][i] = select(trades(c), traded[last][i], (*channels_[c].texels)[i]);
        traded[last][i] = select(trades(c), (*channels_[c].texels)[i], traded[last][i]);
      }
      const F32 own = channels_[c].importance;
      channels_[c] = {&traded[c], select(trades(c), channels_[last].importance, own)};
      channels_[last] = {&traded[last], select(trades(c), own, channels_[last].importance)};
    }
    Plane members;
    find_members(0, members);
    fit(0, last, 0, 0, members);
    fit(last, 1, 0, 1, members);
    for (int c = 0; c < last; ++c) {
      const EndPair own = endpoints_[c];
      endpoints_[c] = select(trades(c), endpoints_[last], own);
      endpoints_[last] = select(trades(c), own, endpoints_[last]);
    }
  }

  HWY_NOINLINE void fit(int first_channel, int count, int subset, int plane, const Plane& members) {
    const LineTask task = {mode_, plane, members, blocks_.srgb, effort_};
    switch (count) {
      case 1: return take(Line<1>(&channels_[first_channel], task), first_channel, subset, task);
      case 2: return take(Line<2>(&channels_[first_channel], task), first_channel, subset, task);
      case 3: return take(Line<3>(&channels_[first_channel], task), first_channel, subset, task);
      default: return take(Line<4>(&channels_[first_channel], task), first_channel, subset, task);
    }
  }

  /// Turns the line round where its anchor's index would have the top bit set.
  template <size_t kChannels>
  HWY_INLINE void take(const Line<kChannels>& line, int first_channel, int subset, const LineTask& task) {
    I16 at_anchor = line.indices()[0];
    for (int i = 1; i < (mode_.subsets() > 1 ? 16 : 0); ++i)
      at_anchor = select(anchors_[subset] == splat(i), line.indices()[i], at_anchor);
    const int last_index = (1 << mode_.index_bits) - 1;
    const Mask turns = at_anchor > splat(last_index / 2);
    const I16 mirror = hn::IfThenElseZero(turns, splat(last_index));
    for (size_t i = 0; i < 16; ++i) indices_[task.plane][i] |= (line.indices()[i] ^ mirror) & task.members[i];
    for (size_t c = 0; c < kChannels; ++c) {
      const EndPair& ends = line.ends()[c];
      endpoints_[subset * mode_.channels + first_channel + c] = select(turns, EndPair{ends[1], ends[0]}, ends);
    }
    error_ = error_ + line.error();
  }

  struct Code {
    I16 digit;
    I16 plain;
  };

  HWY_INLINE Code code_of(I16 value) const {
    const astc::IntegerRange storage = mode_.range.storage;
    if (storage.radix == 1) return {zero(), hn::ShiftRightSame(value, 8 - storage.bits)};
    const I16 mirrored = all_bits(value > splat(127));
    const I16 level = EndpointGrid(mode_.range).nearest_folded_level(hn::ShiftLeft<4>((value ^ mirrored) & splat(255)));
    const I16 quotient = hn::MulHigh(level, splat(65536 / storage.radix + 1));
    return {level - quotient * splat(storage.radix), quotient + quotient - mirrored};
  }

  HWY_INLINE void put_endpoints(FieldWriter& writer) const {
    const int count = mode_.endpoint_count();
    std::array<Code, 18> codes;
    for (int i = 0; i < count; ++i) codes[i] = code_of(endpoints_[i / 2][i % 2]);
    for (int first = 0; first < count; first += mode_.digits_per_group()) {
      const int digits = std::min(mode_.digits_per_group(), count - first);
      I16 group = zero();
      for (int i = first + digits - 1; i >= first; --i)
        group = group * splat(mode_.range.storage.radix) + codes[i].digit;
      writer.put(group, mode_.group_bits(digits));
    }
    for (int i = 0; i < count; ++i) writer.put(codes[i].plain, mode_.range.storage.bits);
  }

  /// Anchors differ from lane to lane, so all indices are packed whole, and the anchors' top bits removed afterwards.
  HWY_INLINE void put_divided_indices(FieldWriter& writer) const {
    const int bits = mode_.index_bits;
    FieldWriter whole;
    for (const I16& index : indices_[0]) whole.put(index, bits);
    bc67::IndexWords words = {whole.words()[0], whole.words()[1], whole.words()[2], zero(), zero()};
    for (int subset = 0; subset < mode_.subsets(); ++subset) {
      I16 position = anchors_[subset] * splat(bits) + splat(bits - 1);
      for (int done = 0; done < subset; ++done) position += all_bits(anchors_[done] < anchors_[subset]);
      bc67::remove_bit<3>(words, position);
    }
    for (int word = 0; word < bits; ++word) writer.put(words[word], word < bits - 1 ? 16 : 16 - mode_.subsets());
  }

  const Blocks& blocks_;
  const Mode& mode_;
  const uastc::LineEffort& effort_;
  I16 variant_;
  F32 error_;
  std::array<LineChannel, 4> channels_;
  std::array<I16, 3> anchors_;
  /// By subset, and then by stored channel.
  std::array<EndPair, 9> endpoints_;
  std::array<Plane, 2> indices_;
};

}  // namespace texbake::HWY_NAMESPACE::uastc_lanes
HWY_AFTER_NAMESPACE();

#endif
