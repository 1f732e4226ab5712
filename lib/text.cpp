#include "texbake/text.h"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace texbake {
namespace {

/// The fewest letters to add, drop, replace or swap with a neighbour: the optimal string alignment distance.
size_t edit_distance(std::string_view from, std::string_view to) {
  // Rows of distances from a prefix of `from` to each prefix of `to`.
  std::vector<size_t> before_last(to.size() + 1);
  std::vector<size_t> last(to.size() + 1);
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 1; i <= from.size(); ++i) {
    before_last.swap(last);
    last.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({last[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1), last[j] + 1, row[j - 1] + 1});
      const bool are_swapped = i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1];
      if (are_swapped) row[j] = std::min(row[j], before_last[j - 2] + 1);
    }
  }
  return row.back();
}

std::string_view without_dashes(std::string_view word) {
  return word.substr(std::min(word.find_first_not_of('-'), word.size()));
}

}  // namespace

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::optional<std::string> did_you_mean(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr size_t kLettersPerSlip = 3;
  const std::string typed = to_lower(without_dashes(word));
  std::optional<std::string> hint;
  size_t least = SIZE_MAX;
  for (const std::string& candidate : candidates) {
    const std::string_view name = without_dashes(candidate);
    const size_t distance = edit_distance(typed, name);
    const bool is_shortened = typed.size() >= kLettersPerSlip && name.starts_with(typed);
    if (distance >= least || (distance > typed.size() / kLettersPerSlip && !is_shortened)) continue;
    least = distance;
    hint = "did you mean " + candidate + '?';
  }
  return hint;
}

}  // namespace texbake
