#pragma once

// Finds promising donors among thousands of earlier blocks, by a short description of each.

#include <span>
#include <vector>

#include "rdo/reference_block.h"

namespace texbake::rdo {

/// A search for the entries with the least `norm * |entry|^2 + linear * dot + square * dot^2 + far * log2(distance)`,
/// where `dot` is an entry's product with `features`.
struct Query {
  Features features;
  float norm = 0;
  float linear = 0;
  float square = 0;
  /// Whether a negative `dot` counts as 0.
  bool needs_same_sign = false;
  float far = 0;
  int block = 0;
  /// Only scores below this.
  float limit = 0;
};

struct Donor {
  int block;
  float score;
};

/// The last so many distinct entries, each with the latest block that used it.
class History {
 public:
  /// Entries lie side by side in groups of this many, which fill the widest vector.
  static constexpr int kGroup = 16;

  struct Entries {
    /// Only the first `2 * pairs` features count.
    int pairs;
    int size = 0;
    /// By group, then pair, then entry.
    std::vector<int16_t> features;
    std::vector<float> norms;
    /// Negative in empty places.
    std::vector<int32_t> blocks;
  };

  /// `capacity` is a multiple of kGroup, `feature_count` is 10, 16 or 20, and blocks are numbered below `block_count`.
  History(int capacity, int feature_count, int block_count);

  void add(int block, const Features& features);
  /// Notes that `block` shares the donor's entry. False if that is gone.
  bool renew(int block, int donor);
  /// Fills the start of `best`, best first, and returns that part.
  std::span<Donor> find(const Query& query, std::span<Donor> best) const;

 private:
  Entries entries_;
  int capacity_;
  int added_ = 0;
  /// For each block, how many entries were added before its own. Negative if it has none.
  std::vector<int> serials_;
};

}  // namespace texbake::rdo
