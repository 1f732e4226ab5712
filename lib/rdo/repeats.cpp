#include "rdo/repeats.h"

#include <algorithm>
#include <numeric>

#include "rdo/rate.h"

namespace texbake::rdo {
namespace {

constexpr int kShortestRun = 4;
/// Compressors seldom look back farther.
constexpr int kWindowBytes = 8 << 20;

/// Compares runs of a surface's blocks.
struct Runs {
  Bytes blocks;
  int block_bytes;
  const SourceBlocks& source;

  int block_count() const { return static_cast<int>(blocks.size() / block_bytes); }
  const uint8_t* bytes_of(int block) const { return &blocks[static_cast<size_t>(block) * block_bytes]; }
  bool encoded_alike(int a, int b) const { return std::equal(bytes_of(a), bytes_of(a) + block_bytes, bytes_of(b)); }

  /// 32 bits, from the shortest run that starts at `block`.
  uint64_t hash_from(int block) const {
    uint64_t key = 0;
    for (int i = 0; i < kShortestRun * block_bytes; i += 16) {
      Bits bits;
      std::copy_n(bytes_of(block) + i, bits.size(), bits.begin());
      key = (key ^ key_of(bits)) * 0x9E3779B97F4A7C15;
    }
    return key >> 32;
  }

  /// A run may not start with two equal blocks: a stripe's own search deals better with flat areas.
  int repeat_length(int original, int block) const {
    const int most = block_count() - block;
    int length = 0;
    while (length < most && encoded_alike(original + length, block + length) &&
           (length != 1 || !encoded_alike(block, block + 1)) && source.are_equal(original + length, block + length)) {
      ++length;
    }
    return length;
  }
};

}  // namespace

std::vector<int> find_repeats(Bytes blocks, int block_bytes, const SourceBlocks& source, int stripe_blocks) {
  const Runs runs = {blocks, block_bytes, source};
  const int count = runs.block_count();
  const int farthest = kWindowBytes / block_bytes;
  std::vector<int> originals(count, kNoDonor);
  if (count <= stripe_blocks) return originals;
  std::vector<int> starts(std::min(count, farthest), kNoDonor);
  const auto start_like = [&](int block) -> int& { return starts[runs.hash_from(block) * starts.size() >> 32]; };
  int indexed = 0;
  for (int block = stripe_blocks; block + kShortestRun <= count;) {
    const int stripe_start = block / stripe_blocks * stripe_blocks;
    for (; indexed + kShortestRun <= stripe_start; ++indexed) start_like(indexed) = indexed;
    const int start = start_like(block);
    const int length = start == kNoDonor || block - start > farthest ? 0 : runs.repeat_length(start, block);
    if (length >= kShortestRun) std::iota(&originals[block], &originals[block] + length, start);
    block += length >= kShortestRun ? length : 1;
  }
  return originals;
}

}  // namespace texbake::rdo
