#pragma once

// Improves the codebooks from what a pass has learnt.

#include "codecs/etc1s/etc1s_work.h"

namespace texbake::etc1s {

/// Gives each entry the colour and table that suit its blocks best. With `is_last`, exact blocks keep theirs.
void refit_endpoints(EndpointBook& book, const Tally& tally, const Objective& objective, bool is_last);

/// Each entry that was used, with the selectors that suit its blocks best, and those of the proposals that pay. The
/// tally covers one in `sampling` of all blocks.
SelectorBook refit_selectors(const std::vector<Selectors>& entries, Tally& tally, const Objective& objective,
                             float sampling);

/// Adds the proposed selectors that gain more than an entry costs, as far as there is room, and hands them to their
/// blocks. Returns how many blocks each new entry got.
std::vector<uint32_t> accept_proposals(std::vector<Proposal>& proposals, std::vector<Selectors>& entries,
                                       size_t most_entries);

/// Drops the entries that no block uses, and puts the selectors in an order that is cheap to store.
void tidy(IndexedTexture& texture);

}  // namespace texbake::etc1s
