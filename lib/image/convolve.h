#pragma once

// The inner loops of resampling. Counts are whole numbers of vectors: see padded_width.

#include <cstddef>
#include <span>

#include "image/filter.h"

namespace texbake {

/// sum[i] = weights[0] * rows[0][i] + weights[1] * rows[1][i] + ..., added up in that order. A row may be `sum` itself.
void weighted_sum(std::span<const float* const> rows, const float* weights, size_t count, float* sum);

/// The mean of each 2x2 square of two rows: a box filter that halves both ways, in one pass instead of three.
void average_squares(const float* upper, const float* lower, size_t count, float* means);

/// Deals 2 * count values out to two arrays.
void split_even_odd(const float* values, size_t count, float* even, float* odd);

/// Applies a filter of any ratio to one plane. `source` must hold finite values wherever runs of taps reach.
void filter_line(const AxisFilter& filter, const float* source, float* output);

}  // namespace texbake
