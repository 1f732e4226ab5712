#include "codecs/pvrtc/orientation.h"

#include <bit>
#include <cstdlib>
#include <utility>

namespace texbake::pvrtc {
namespace {

/// Weaker agreements are left to each word's neighbours. Most of a photograph's are, which saves most of the time.
constexpr int kLeastAgreement = 512;
/// Agreements are sorted into this many grades, by their top bits.
constexpr int kGrades = 64, kGradeShift = 9;

/// Two neighbouring words, numbered row by row.
struct Link {
  int first;
  int second;
  bool is_opposed;
};

/// Sets of words that turn round together, as trees. A tree's root stays as it is.
class Chains {
 public:
  explicit Chains(size_t count) : nodes_(count) {}

  /// Makes two words agree, unless they are in one chain already. The smaller chain turns if either must.
  void join(const Link& link) {
    auto [root, first_turns] = find(link.first);
    auto [other, second_turns] = find(link.second);
    if (root == other) return;
    if (nodes_[root].size < nodes_[other].size) std::swap(root, other);
    nodes_[root].size += nodes_[other].size;
    nodes_[other] = {.parent = root, .turns = (first_turns != second_turns) != link.is_opposed};
  }

  /// Makes a word outweigh every chain, so that it stays a root.
  void anchor(int word) { nodes_[word].size += static_cast<int>(nodes_.size()); }

  bool turns(int word) const { return find(word).second; }

 private:
  struct Node {
    int parent = -1;
    int size = 1;
    /// Relative to the parent.
    bool turns = false;
  };

  /// A word's root, and whether the word turns.
  std::pair<int, bool> find(int word) const {
    bool turns = false;
    for (; nodes_[word].parent >= 0; word = nodes_[word].parent) turns = turns != nodes_[word].turns;
    return {word, turns};
  }

  std::vector<Node> nodes_;
};

/// The strongest grade first.
std::vector<std::vector<Link>> graded_links(const WordGrid& grid) {
  std::vector<std::vector<Link>> grades(kGrades);
  const int columns = grid.columns();
  for (int y = 0; y < grid.rows(); ++y) {
    for (int x = 0; x < columns; ++x) {
      const std::array<int, 2> neighbours = {y * columns + ((x + 1) & (columns - 1)),
                                             ((y + 1) & (grid.rows() - 1)) * columns + x};
      for (int side = 0; side < 2; ++side) {
        const int agreement = grid.value(x, y, field::kAgreements + side);
        if (std::abs(agreement) < kLeastAgreement) continue;
        grades[kGrades - 1 - (std::abs(agreement) >> kGradeShift)].push_back(
            {y * columns + x, neighbours[side], agreement < 0});
      }
    }
  }
  return grades;
}

}  // namespace

void orient_words(const WordGrid& grid, bool has_locks) {
  const int columns = grid.columns();
  const int count = columns * grid.rows();
  const int column_bits = std::countr_zero(static_cast<unsigned>(columns));
  const auto value = [&](int word, int field) -> int16_t& {
    return grid.value(word & (columns - 1), word >> column_bits, field);
  };
  // One more word stands for all that may not turn.
  const int fixed = count;
  Chains chains(count + 1);
  chains.anchor(fixed);
  for (int word = 0; word < count && has_locks; ++word) {
    if (value(word, field::kReachesLocked) != 0) chains.join({fixed, word, false});
  }
  for (const std::vector<Link>& grade : graded_links(grid)) {
    for (const Link& link : grade) chains.join(link);
  }
  for (int word = 0; word < count; ++word) {
    if (!chains.turns(word)) continue;
    for (int c = 0; c < 4; ++c) std::swap(value(word, field::kColors + c), value(word, field::kColors + 4 + c));
  }
  for (int y = 0; y < grid.rows(); ++y) {
    for (int parity = 0; parity < grid.runs_in_row(); ++parity) grid.wrap_run(parity, y, kColorFields);
  }
}

}  // namespace texbake::pvrtc
