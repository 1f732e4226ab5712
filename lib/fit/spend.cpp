// A multiple-choice knapsack. Every texture starts at its smallest choice, and upgrades are bought in the order of the
// error that they save for a byte. That comes to one common price, as in Shoham and Gersho, "Efficient bit allocation
// for an arbitrary set of quantizers" (1988).

#include <algorithm>
#include <optional>
#include <queue>

#include "texbake/fit.h"

namespace texbake {
namespace {

size_t smallest_of(const std::vector<Choice>& choices) {
  const auto is_smaller = [](const Choice& a, const Choice& b) {
    return std::pair(a.bytes, a.error) < std::pair(b.bytes, b.error);
  };
  return std::min_element(choices.begin(), choices.end(), is_smaller) - choices.begin();
}

struct Upgrade {
  double saving_per_byte;
  size_t texture;
  size_t choice;

  bool operator<(const Upgrade& other) const {
    return std::pair(saving_per_byte, other.texture) < std::pair(other.saving_per_byte, texture);
  }
};

/// The best bargain that costs no more than `spare`.
std::optional<Upgrade> best_upgrade(const std::vector<Choice>& choices, size_t texture, size_t from, uint64_t spare) {
  const Choice& now = choices[from];
  std::optional<Upgrade> best;
  for (size_t i = 0; i < choices.size(); ++i) {
    const Choice& next = choices[i];
    // Bytes that buy nothing are left unspent.
    if (next.bytes <= now.bytes || next.bytes - now.bytes > spare || next.error >= now.error) continue;
    const Upgrade upgrade = {(now.error - next.error) / static_cast<double>(next.bytes - now.bytes), texture, i};
    if (!best || *best < upgrade) best = upgrade;
  }
  return best;
}

uint64_t least_bytes(std::span<const std::vector<Choice>> textures) {
  uint64_t total = 0;
  for (const std::vector<Choice>& choices : textures) total += choices[smallest_of(choices)].bytes;
  return total;
}

}  // namespace

std::vector<size_t> spend(std::span<const std::vector<Choice>> textures, uint64_t budget) {
  uint64_t spare = budget - std::min(budget, least_bytes(textures));
  std::vector<size_t> chosen;
  std::priority_queue<Upgrade> offers;
  const auto renew_offer = [&](size_t texture) {
    if (const auto upgrade = best_upgrade(textures[texture], texture, chosen[texture], spare)) offers.push(*upgrade);
  };
  for (const std::vector<Choice>& choices : textures) {
    chosen.push_back(smallest_of(choices));
    renew_offer(chosen.size() - 1);
  }
  while (!offers.empty()) {
    const Upgrade upgrade = offers.top();
    offers.pop();
    const std::vector<Choice>& choices = textures[upgrade.texture];
    const uint64_t cost = choices[upgrade.choice].bytes - choices[chosen[upgrade.texture]].bytes;
    if (cost <= spare) {
      spare -= cost;
      chosen[upgrade.texture] = upgrade.choice;
    }
    renew_offer(upgrade.texture);
  }
  return chosen;
}

}  // namespace texbake
