#pragma once

// BasisLZ, the entropy coding of ETC1S, from the appendices of the KTX 2 specification.

#include "codecs/etc1s/etc1s.h"

namespace texbake::etc1s {

/// An alphabet has at most 16,383 symbols, and that of the selectors also holds the history.
inline constexpr size_t kMostEntries = 16128;
/// The size that we write. Files may have any other.
inline constexpr size_t kHistorySlots = 64;
inline constexpr int kHistorySizeBits = 13;

/// The tables that all slices share, in their stored order.
enum SliceTable : uint8_t { kPredictionTable, kDeltaTable, kSelectorTable, kRunTable, kSliceTables };

/// Where a block's endpoint index comes from. One symbol holds those of 2x2 blocks, row by row from its lowest bits.
enum Prediction : uint8_t { kLeft, kAbove, kAboveLeft, kDelta };
inline constexpr uint32_t kRepeatPredictions = 256;

/// Runs of predictions, and of the history's first slot, are at least this long.
inline constexpr uint32_t kShortestRun = 3;
inline constexpr uint32_t kLongSelectorRun = 63;
/// Long counts are stored in pieces of so many bits, each with a further bit that says whether more follow.
inline constexpr int kPredictionRunPieceBits = 4, kSelectorRunPieceBits = 7;

/// The endpoint codebook stores differences from the entry before, and from this for the first.
inline constexpr Endpoint kEndpointBeforeFirst = {{16, 16, 16}};
inline constexpr size_t kColorTables = 3;
constexpr size_t color_table_after(int previous) { return previous <= 9 ? 0 : (previous <= 21 ? 1 : 2); }

/// The endpoint indices of the blocks that Prediction names. kNoNeighbour where there is none.
using Neighbours = std::array<int, 3>;
inline constexpr int kNoNeighbour = -1;

/// Of several that would do, always the same, which keeps the symbols few.
inline Prediction prediction_of(int endpoint, const Neighbours& neighbours) {
  const Prediction from_above =
      endpoint == neighbours[kAbove] ? kAbove : (endpoint == neighbours[kAboveLeft] ? kAboveLeft : kDelta);
  return endpoint == neighbours[kLeft] ? kLeft : from_above;
}

/// Selector indices that were used lately. New ones fill the upper half in turn, and each use moves one halfway to the
/// front.
class History {
 public:
  static constexpr uint16_t kAbsent = 0xFFFF;

  History(size_t slots, size_t selector_count) : entries_(slots), slots_(selector_count, kAbsent), next_(slots / 2) {
    slots_[0] = 0;
  }

  uint16_t operator[](size_t slot) const { return entries_[slot]; }
  /// A slot that holds these selectors, or kAbsent.
  uint16_t slot_of(size_t selectors) const { return slots_[selectors]; }

  /// Returns the slot that it took.
  size_t add(uint16_t selectors) {
    const size_t slot = next_;
    next_ = slot + 1 < entries_.size() ? slot + 1 : entries_.size() / 2;
    if (slots_[entries_[slot]] == slot) slots_[entries_[slot]] = kAbsent;
    entries_[slot] = selectors;
    slots_[selectors] = static_cast<uint16_t>(slot);
    return slot;
  }

  void promote(size_t slot) {
    std::swap(entries_[slot], entries_[slot / 2]);
    slots_[entries_[slot]] = static_cast<uint16_t>(slot);
    slots_[entries_[slot / 2]] = static_cast<uint16_t>(slot / 2);
  }

 private:
  std::vector<uint16_t> entries_;
  std::vector<uint16_t> slots_;
  size_t next_;
};

/// The global data has the layout that KTX 2 gives it.
Supercompressed write_basislz(const IndexedTexture& indexed, const TextureInfo& info);
/// Reads alpha slices unless the texture is labelled opaque.
Texture read_basislz(const TextureInfo& info, Supercompressed stream);

}  // namespace texbake::etc1s
