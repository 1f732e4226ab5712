#include "codecs/etc1s/etc1s_rates.h"

#include <bit>
#include <numeric>

#include "codecs/etc1s/etc1s_effort.h"

namespace texbake::etc1s {

float bits_for(float count, float total) {
  // The exponent, and a parabola through the fraction that is within 0.01 of its logarithm.
  const int32_t bits = std::bit_cast<int32_t>(total / count) - (127 << 23);
  const float fraction = static_cast<float>(bits & 0x7FFFFF) * 0x1p-23f;
  return static_cast<float>(bits) * 0x1p-23f + 0.346f * fraction * (1 - fraction);
}

uint8_t rate_class_of(float bits) {
  uint8_t number = 0;
  while (number + 1U < kRateClasses.size() && 2 * bits > kRateClasses[number] + kRateClasses[number + 1]) ++number;
  return number;
}

void SelectorBook::add(Selectors selectors, uint8_t rate_class) {
  const size_t place = entries.size() % SelectorGroup::kSize;
  if (place == 0) groups.emplace_back();
  entries.push_back(selectors);
  groups.back().set(place, selectors);
  groups.back().rate_classes[place] = rate_class;
  std::fill(groups_below.begin() + rate_class + 1, groups_below.end(), groups.size());
}

EndpointTerms::EndpointTerms(std::span<const Endpoint> endpoints, const std::array<float, 3>& weights)
    : palettes(endpoints.size()) {
  for (std::vector<float>& term : terms) term.resize(endpoints.size() + kWidestWindow);
  for (size_t i = 0; i < endpoints.size(); ++i) {
    for (int selector = 0; selector < 4; ++selector) {
      for (size_t c = 0; c < 3; ++c) {
        const int value = endpoints[i].value(c, selector);
        palettes[i][selector][c] = static_cast<int16_t>(value);
        terms[4 * selector + c][i] = -2 * weights[c] * static_cast<float>(value);
        terms[4 * selector + 3][i] += weights[c] * static_cast<float>(value * value);
      }
    }
  }
}

int delta_bin_of(int distance) {
  // Four bins to each power of two.
  const int shift = std::max(static_cast<int>(std::bit_width(static_cast<unsigned>(distance))) - 3, 0);
  return 4 * shift + (distance >> shift);
}

void SymbolCounts::add(const SymbolCounts& other) {
  const auto add_all = [](auto& sums, const auto& more) {
    std::transform(sums.begin(), sums.end(), more.begin(), sums.begin(), std::plus());
  };
  add_all(predictions, other.predictions);
  add_all(deltas[0], other.deltas[0]);
  add_all(deltas[1], other.deltas[1]);
  add_all(history_hits, other.history_hits);
  add_all(selectors, other.selectors);
  new_selectors += other.new_selectors;
}

uint64_t SymbolCounts::selector_symbols() const {
  return std::accumulate(selectors.begin(), selectors.end(),
                         std::accumulate(history_hits.begin(), history_hits.end(), uint64_t{new_selectors}));
}

Rates::Rates(const SymbolCounts& counts, size_t endpoint_count) : endpoint_count_(endpoint_count) {
  price_predictions(counts);
  price_deltas(counts);
  // The guess is as if there had been 256 symbols, half of them from the history and most of those from its front.
  const auto total = static_cast<float>(counts.selector_symbols() + 256);
  for (size_t slot = 0; slot < kHistorySlots; ++slot) {
    const float count = static_cast<float>(counts.history_hits[slot]) + 32 / static_cast<float>(slot + 1);
    history_classes_[slot] = rate_class_of(bits_for(count, total));
  }
}

void Rates::price_predictions(const SymbolCounts& counts) {
  constexpr std::array<float, 4> kGuess = {4, 3, 1, 4};
  for (int place = 0; place < 4; ++place) {
    std::array<std::array<float, 4>, 64> tallies;
    tallies.fill(kGuess);
    for (unsigned symbol = 0; symbol < 256; ++symbol)
      tallies[symbol % (1U << 2 * place)][symbol >> 2 * place & 3] += static_cast<float>(counts.predictions[symbol]);
    for (size_t earlier = 0; earlier < tallies.size(); ++earlier) {
      const std::array<float, 4>& tally = tallies[earlier];
      for (size_t i = 0; i < 4; ++i)
        predictions_[place][earlier][i] = bits_for(tally[i], tally[0] + tally[1] + tally[2] + tally[3]);
    }
  }
}

void Rates::price_deltas(const SymbolCounts& counts) {
  // The guess gives each bin the same count, so that each doubling of the distance costs one more bit.
  constexpr float kGuess = 2;
  const int count = static_cast<int>(endpoint_count_);
  std::array<float, kDeltaBins> widths = {};
  for (int distance = 0; distance < count; ++distance) ++widths[delta_bin_of(distance)];
  float total = 0;
  for (int bin = 0; bin <= delta_bin_of(count - 1); ++bin)
    total += static_cast<float>(counts.deltas[0][bin] + counts.deltas[1][bin]) + 2 * kGuess;
  // Steps wrap round, so one forwards and one backwards share each symbol.
  const auto likelihood = [&](int backwards, int distance) {
    const int bin = delta_bin_of(distance);
    return distance < count ? (static_cast<float>(counts.deltas[backwards][bin]) + kGuess) / widths[bin] : 0;
  };
  deltas_.resize(2 * endpoint_count_ + kWidestWindow);
  for (int step = 0; step < count; ++step)
    deltas_[step] = deltas_[count + step] =
        std::max(bits_for(likelihood(0, step) + likelihood(1, count - step), total), 1.f);
}

}  // namespace texbake::etc1s
