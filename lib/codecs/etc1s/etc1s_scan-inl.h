// One ETC1S block's errors with a given endpoint, with its texels in lanes, and the search for its selectors, with the
// codebook's entries in lanes.
//
// Errors are scaled to bytes, so that one shuffle looks up two texels' error for a whole vector of entries. This is the
// "fast scan" of André, Kermarrec and Le Scouarnec, "Cache locality is not enough" (VLDB 2015).

#if defined(TEXBAKE_CODECS_ETC1S_ETC1S_SCAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TEXBAKE_CODECS_ETC1S_ETC1S_SCAN_INL_H
#undef TEXBAKE_CODECS_ETC1S_ETC1S_SCAN_INL_H
#else
#define TEXBAKE_CODECS_ETC1S_ETC1S_SCAN_INL_H
#endif

#include <bit>

#include "codecs/etc1s/etc1s_work.h"
#include "simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::etc1s_lanes {

using etc1s::SelectorGroup;
using etc1s::Selectors;

/// A block's texels take one or two of these vectors.
using DT = hn::CappedTag<uint16_t, 16>;
using DTSigned = hn::RebindToSigned<DT>;
using DTWide = hn::Repartition<uint32_t, DT>;
using DRow = hn::Full128<uint8_t>;
inline constexpr size_t kTexelLanes = hn::MaxLanes(DT());
inline constexpr size_t kByteLanes = hn::MaxLanes(D8());

template <class Value>
struct alignas(32) PerTexel : std::array<Value, 16> {};

HWY_INLINE hn::Vec<DTWide> add_neighbours(hn::Vec<DT> v) {
  const auto pairs = hn::BitCast(DTWide(), v);
  return (pairs & hn::Set(DTWide(), 0xFFFF)) + hn::ShiftRight<16>(pairs);
}

HWY_INLINE float total_of(hn::Vec<DTWide> v) {
  return static_cast<float>(static_cast<int>(hn::GetLane(hn::SumOfLanes(DTWide(), v))));
}

/// A block's R, G and B.
struct BlockPlanes {
  /// An alpha block is grey.
  HWY_INLINE void load(const Tile& surface, int x, int y, bool is_alpha) {
    const Image& image = surface.image;
    alignas(64) std::array<uint8_t, 64> pixels;
    const size_t row_bytes = 4 * static_cast<size_t>(image.channels());
    // Rows are copied in pieces of 16 bytes, and what spills over is overwritten by the next.
    if (x * row_bytes + 16 <= image.row_bytes() && 4 * y + 4 <= image.height()) {
      for (int row = 0; row < 4; ++row)
        std::memcpy(&pixels[row * row_bytes], image.row(4 * y + row) + x * row_bytes, 16);
    } else {
      surface.copy_block(y * surface.columns + x, pixels.data(), row_bytes);
    }
    hn::Vec<DRow> red = hn::Load(DRow(), pixels.data());
    hn::Vec<DRow> green = red;
    hn::Vec<DRow> blue = red;
    hn::Vec<DRow> alpha = hn::Set(DRow(), 255);
    if (image.channels() == 2) hn::LoadInterleaved2(DRow(), pixels.data(), red, alpha);
    if (image.channels() == 3) hn::LoadInterleaved3(DRow(), pixels.data(), red, green, blue);
    if (image.channels() == 4) hn::LoadInterleaved4(DRow(), pixels.data(), red, green, blue, alpha);
    if (is_alpha) red = alpha;
    if (is_alpha || image.is_grey()) green = blue = red;
    hn::Store(red, DRow(), planes[0].data());
    hn::Store(green, DRow(), planes[1].data());
    hn::Store(blue, DRow(), planes[2].data());
  }

  HWY_INLINE bool equals(const BlockPlanes& other) const {
    auto differences = hn::Zero(DRow());
    for (size_t c = 0; c < 3; ++c)
      differences |= hn::Load(DRow(), planes[c].data()) ^ hn::Load(DRow(), other.planes[c].data());
    return hn::AllTrue(DRow(), differences == hn::Zero(DRow()));
  }

  alignas(16) std::array<std::array<uint8_t, 16>, 3> planes;
};

/// Each texel's selector, as a byte.
HWY_INLINE hn::Vec<DRow> spread_selectors(Selectors selectors) {
  alignas(16) static constexpr std::array<uint8_t, 16> kRows = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
  const hn::Repartition<uint32_t, DRow> words;
  const auto rows =
      hn::TableLookupBytes(hn::BitCast(DRow(), hn::Set(words, selectors)), hn::Load(DRow(), kRows.data()));
  const auto low_bits = hn::BitCast(DRow(), hn::Set(words, 0x40100401));
  return hn::IfThenElseZero(hn::TestBit(rows, low_bits), hn::Set(DRow(), 1)) |
         hn::IfThenElseZero(hn::TestBit(rows, low_bits + low_bits), hn::Set(DRow(), 2));
}

HWY_INLINE etc1s::TexelSums<int32_t> texel_sums(const BlockPlanes& block, Selectors selectors) {
  const hn::Repartition<uint32_t, DRow> words;
  const auto spread = spread_selectors(selectors);
  alignas(16) etc1s::TexelSums<int32_t> sums;
  HWY_UNROLL(4)
  for (int selector = 0; selector < 4; ++selector) {
    const auto members = hn::VecFromMask(DRow(), spread == hn::Set(DRow(), selector));
    const auto halves = [&](hn::Vec<DRow> plane) HWY_ATTR { return hn::SumsOf8(plane & members); };
    const auto of = [&](size_t c) HWY_ATTR { return halves(hn::Load(DRow(), block.planes[c].data())); };
    const auto red_green = of(0) | hn::ShiftLeft<32>(of(1));
    const auto blue_count = of(2) | hn::ShiftLeft<32>(halves(hn::Set(DRow(), 1)));
    const hn::Repartition<uint64_t, DRow> pairs;
    const auto total =
        hn::InterleaveLower(pairs, red_green, blue_count) + hn::InterleaveUpper(pairs, red_green, blue_count);
    hn::Store(hn::BitCast(words, total), words, reinterpret_cast<uint32_t*>(&sums[4 * selector]));
  }
  return sums;
}

/// A block's weighted squared errors with one endpoint.
struct TexelErrors {
  /// Weights have 15 bits of fraction.
  HWY_INLINE void measure(const BlockPlanes& block, const std::array<std::array<int16_t, 3>, 4>& palette,
                          const std::array<int16_t, 3>& weights) {
    auto sum = hn::Zero(DTWide());
    for (size_t first = 0; first < 16; first += kTexelLanes) {
      std::array<hn::Vec<DT>, 4> errors = {hn::Zero(DT()), hn::Zero(DT()), hn::Zero(DT()), hn::Zero(DT())};
      HWY_UNROLL(3)
      for (size_t c = 0; c < 3; ++c) {
        const auto values = hn::PromoteTo(DTSigned(), hn::LoadU(hn::Rebind<uint8_t, DT>(), &block.planes[c][first]));
        HWY_UNROLL(4)
        for (size_t k = 0; k < 4; ++k) {
          const auto miss = values - hn::Set(DTSigned(), palette[k][c]);
          const auto square = miss * hn::MulFixedPoint15(miss, hn::Set(DTSigned(), weights[c]));
          errors[k] = hn::SaturatedAdd(errors[k], hn::BitCast(DT(), square));
        }
      }
      const auto least = hn::Min(hn::Min(errors[0], errors[1]), hn::Min(errors[2], errors[3]));
      HWY_UNROLL(4)
      for (size_t k = 0; k < 4; ++k) hn::Store(errors[k] - least, DT(), &excess[k][first]);
      sum += add_neighbours(least);
    }
    floor = total_of(sum);
  }

  /// The error above the floor.
  HWY_INLINE float excess_with(Selectors selectors) const {
    alignas(16) std::array<uint8_t, 16> spread;
    hn::Store(spread_selectors(selectors), DRow(), spread.data());
    auto sum = hn::Zero(DTWide());
    for (size_t first = 0; first < 16; first += kTexelLanes) {
      const auto own = hn::PromoteTo(DT(), hn::LoadU(hn::Rebind<uint8_t, DT>(), &spread[first]));
      auto chosen = hn::Load(DT(), &excess[0][first]);
      HWY_UNROLL(3)
      for (uint16_t k = 1; k < 4; ++k)
        chosen = hn::IfThenElse(own == hn::Set(DT(), k), hn::Load(DT(), &excess[k][first]), chosen);
      sum += add_neighbours(chosen);
    }
    return total_of(sum);
  }

  Selectors best_selectors() const {
    Selectors selectors = 0;
    for (size_t i = 0; i < 16; ++i) {
      const unsigned bright = excess[2][i] == 0 ? 2 : 3;
      const unsigned dark = excess[1][i] == 0 ? 1 : 0;
      selectors |= (excess[dark][i] == 0 ? dark : bright) << 2 * i;
    }
    return selectors;
  }

  /// By selector: what it adds to the texel's least error.
  std::array<PerTexel<uint16_t>, 4> excess;
  /// The error with the best selector for every texel.
  float floor;
};

/// A cost of this many steps, or more, is too high.
inline constexpr int kTooHigh = 255;

struct Found {
  size_t index = 0;
  int steps = kTooHigh;
};

/// Scores entries by excess error + price * bits, in steps of a 255th of a limit.
class SelectorScan {
 public:
  HWY_INLINE SelectorScan(const TexelErrors& errors, float bit_price, float limit) {
    // Errors are shifted so that the limit has 15 bits.
    const auto whole_limit = static_cast<unsigned>(std::min(limit, 1e7f)) + 1;
    const int shift = 15 - static_cast<int>(std::bit_width(whole_limit));
    const unsigned shifted_limit = shift >= 0 ? whole_limit << shift : whole_limit >> -shift;
    step_ = static_cast<float>(whole_limit) / kTooHigh;
    const auto gain =
        static_cast<int16_t>(static_cast<float>(kTooHigh * 32768) / static_cast<float>(shifted_limit) + 1);
    alignas(16) std::array<std::array<uint8_t, 16>, 4> steps;
    HWY_UNROLL(4)
    for (size_t k = 0; k < 4; ++k) {
      for (size_t first = 0; first < 16; first += kTexelLanes) {
        const auto capped =
            hn::Min(hn::Load(DT(), &errors.excess[k][first]), hn::Set(DT(), std::min(whole_limit, 65535U)));
        const auto shifted = hn::ShiftRightSame(hn::ShiftLeftSame(capped, std::max(shift, 0)), std::max(-shift, 0));
        const hn::Rebind<uint8_t, DT> bytes;
        const auto scaled = hn::MulFixedPoint15(hn::BitCast(DTSigned(), shifted), hn::Set(DTSigned(), gain));
        hn::StoreU(hn::DemoteTo(bytes, scaled), bytes, &steps[k][first]);
      }
    }
    make_pair_tables(steps);
    const float steps_per_bit = bit_price / step_;
    for (size_t i = 0; i < 16; ++i)
      prices_[i] = static_cast<uint8_t>(
          std::min((static_cast<int>(2 * etc1s::kRateClasses[i] * steps_per_bit) + 1) / 2, kTooHigh));
  }

  /// How many rate classes cost fewer steps than this by their bits alone.
  HWY_INLINE size_t classes_below(int steps) const {
    const auto spare = hn::SaturatedSub(hn::Set(DRow(), steps), hn::Load(DRow(), prices_.data()));
    return 16 - hn::CountTrue(DRow(), spare == hn::Zero(DRow()));
  }

  /// The first of the best entries, if it takes fewer steps than `to_beat`. `scores` is room for a byte for each.
  HWY_INLINE Found best_of(std::span<const SelectorGroup> groups, int to_beat, uint8_t* scores) const {
    // Prices are looked up inverted, so that an empty place, which finds 0, gets the highest.
    const auto inverted_prices = hn::Not(hn::LoadDup128(D8(), prices_.data()));
    const std::array<hn::Vec<D8>, 8> tables = tables_;
    auto least = hn::Set(D8(), kTooHigh);
    uint8_t* next = scores;
    for (const SelectorGroup& group : groups) {
      HWY_UNROLL(2)
      for (size_t first = 0; first < SelectorGroup::kSize; first += kByteLanes, next += kByteLanes) {
        auto score = hn::Not(hn::TableLookupBytesOr0(inverted_prices, hn::Load(D8(), &group.rate_classes[first])));
        HWY_UNROLL(8)
        for (size_t pair = 0; pair < 8; ++pair)
          score =
              hn::SaturatedAdd(score, hn::TableLookupBytes(tables[pair], hn::Load(D8(), &group.pairs[pair][first])));
        hn::StoreU(score, D8(), next);
        least = hn::Min(least, score);
      }
    }
    const auto pairs = hn::BitCast(DU16(), least);
    const int steps =
        hn::GetLane(hn::MinOfLanes(DU16(), hn::Min(pairs & hn::Set(DU16(), 0xFF), hn::ShiftRight<8>(pairs))));
    if (steps >= to_beat) return {};
    for (size_t first = 0;; first += kByteLanes) {
      const intptr_t lane = hn::FindFirstTrue(D8(), hn::LoadU(D8(), scores + first) == hn::Set(D8(), steps));
      if (lane >= 0) return {first + lane, steps};
    }
  }

  float cost_of(int steps) const { return static_cast<float>(steps) * step_; }

 private:
  HWY_INLINE void make_pair_tables(const std::array<std::array<uint8_t, 16>, 4>& steps) {
    static constexpr std::array<uint8_t, 16> kFirst = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3},
                                             kSecond = {4, 4, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 7, 7, 7, 7};
    const auto of = [&](size_t k) HWY_ATTR { return hn::Load(DRow(), steps[k].data()); };
    alignas(16) std::array<uint8_t, 64> by_texel;
    hn::StoreInterleaved4(of(0), of(1), of(2), of(3), DRow(), by_texel.data());
    HWY_UNROLL(8)
    for (size_t pair = 0; pair < 8; ++pair) {
      const auto row = hn::LoadDup128(D8(), &by_texel[pair / 2 * 16]);
      const auto offset = hn::Set(D8(), pair % 2 * 8);
      tables_[pair] = hn::SaturatedAdd(hn::TableLookupBytes(row, hn::LoadDup128(D8(), kFirst.data()) + offset),
                                       hn::TableLookupBytes(row, hn::LoadDup128(D8(), kSecond.data()) + offset));
    }
  }

  /// For each two texels, by their four bits.
  std::array<hn::Vec<D8>, 8> tables_;
  /// By rate class.
  alignas(16) std::array<uint8_t, 16> prices_;
  float step_;
};

}  // namespace texbake::HWY_NAMESPACE::etc1s_lanes
HWY_AFTER_NAMESPACE();

#endif
