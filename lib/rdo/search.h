#pragma once

// Chooses one part of each block in a stripe: the candidate with the least error + lambda * bits.

#include "rdo/history.h"
#include "rdo/rate.h"

namespace texbake::rdo {

class PartSearch {
 public:
  /// `columns` is the number of blocks in a row of the surface.
  PartSearch(const Part& part, const Codec& codec, const EncodeSettings& settings, int part_bytes, int block_count,
             int columns);

  /// Returns what replaces the encoder's bits, and appends it to `rate`. Blocks must come in order.
  Bits choose(int block, const Texels& source, bool ignores_clear_color, const Bits& own, RateModel& rate);
  /// The same for a block whose source equals that of `twin`, which gets what that one got.
  Bits repeat(int block, int twin, RateModel& rate);

 private:
  class Contest;

  void offer_whole_blocks(Contest& contest, int block) const;
  void offer_endpoints(Contest& contest, int block) const;
  void offer_selectors(Contest& contest, int block) const;
  void remember(const Contest& contest, int block);
  TexelView shown_by(int block) const;
  Query nearest(const Contest& contest, const Features& features, int block, float literal_bits) const;

  const Part& part_;
  Metric metric_;
  /// The error that one bit is worth.
  float bit_price_;
  int part_bytes_;
  int columns_;
  int trials_;
  History looks_;
  History gamuts_;
  History reliefs_;
  /// By the encoder's bits: a block that it encoded alike probably suits the same replacement.
  BlockIndex encoded_alike_;
  std::vector<Bits> plain_blocks_;
  /// The decoded planes of each distinct choice, and where each block's start.
  std::vector<int16_t> shown_;
  std::vector<uint32_t> shown_starts_;
};

}  // namespace texbake::rdo
