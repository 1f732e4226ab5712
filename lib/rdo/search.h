#pragma once

// Chooses one part of each block in a stripe: the candidate with the least error + lambda * bits.
//
// Rewriting finished blocks to repeat earlier bytes follows Rich Geldreich's bc7enc_rdo. That pastes runs of bytes.
// Here a candidate takes a whole field from its donor, and the other field is fitted again.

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
  class BestCandidate;

  void offer_whole_blocks(BestCandidate& leader, int block) const;
  void offer_endpoints(BestCandidate& leader, int block) const;
  void offer_selectors(BestCandidate& leader, int block) const;
  void remember(const BestCandidate& leader, int block);
  TexelView shown_by(int block) const;
  Query nearest(const BestCandidate& leader, const Features& features, int block, float literal_bits) const;

  const Part& part_;
  PartMetric metric_;
  /// The error that one bit is worth.
  float bit_price_;
  int part_bytes_;
  int columns_;
  int trials_;
  History block_history_;
  History endpoint_history_;
  History selector_history_;
  /// By the encoder's bits: a block that it encoded alike probably suits the same replacement.
  BlockIndex encoded_alike_;
  std::vector<Bits> plain_blocks_;
  /// The decoded planes of each distinct choice, and where each block's start.
  std::vector<int16_t> shown_;
  std::vector<uint32_t> shown_starts_;
};

}  // namespace texbake::rdo
