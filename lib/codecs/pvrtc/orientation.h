#pragma once

// Decides which of each word's colours is A, for whole chains of words at once.
//
// Along an edge between two colours all words must agree on that, and where edges meet, each pulls the others its way.
// No word can turn round alone, so no amount of fitting mends a poor choice.

#include "codecs/pvrtc/word_grid.h"

namespace texbake::pvrtc {

/// Swaps colours so that the spans that agree or disagree most strongly all agree, as field::kAgreements rates them.
/// Words that reach locked ones stay as they are.
void orient_words(const WordGrid& grid, bool has_locks);

}  // namespace texbake::pvrtc
