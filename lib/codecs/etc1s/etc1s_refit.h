#pragma once

// Improves the codebooks from what a pass has learnt.

#include "codecs/etc1s/etc1s_work.h"

namespace texbake::etc1s {

/// Gives each entry the colour and table that suit its blocks best. With `is_last`, exact blocks keep theirs.
void refit_endpoints(EndpointBook& book, const Tally& tally, const Objective& objective, bool is_last);

/// The proposals of one set of selectors.
struct Petition {
  std::span<const Proposal> proposals;
  /// Whole bits, whose sum does not depend on the order.
  int64_t gain;

  Selectors selectors() const { return proposals.front().selectors; }
};

/// Those that gain more than an entry costs, best first. They point into `proposals`, which this sorts.
std::vector<Petition> petitions_of(std::vector<Proposal>& proposals);

/// Each entry that was used, with the selectors that suit its blocks best, and those that several blocks ask for. The
/// tally covers one in `sampling` of all blocks.
SelectorBook refit_selectors(const std::vector<Selectors>& entries, const Tally& tally,
                             std::span<const Petition> petitions, const Objective& objective, float sampling);

/// Adds entries as far as there is room, and hands them to their blocks.
void grant(std::span<const Petition> petitions, std::vector<Selectors>& entries);

/// Drops the entries that no block uses, and puts the selectors in an order that is cheap to store.
void tidy(IndexedTexture& texture);

}  // namespace texbake::etc1s
