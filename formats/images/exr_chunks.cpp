#include "images/exr_chunks.h"

#include "byte_io.h"
#include "deflate.h"

namespace texbake {
namespace {

// Run-length and ZIP compression work on deltas: the even bytes and then the odd ones, each less the one before it.

constexpr uint8_t kZeroDelta = 128;

Buffer to_deltas(Bytes chunk) {
  const Buffer deltas(chunk.size());
  const size_t half = chunk.size() / 2;
  uint8_t* even = deltas.data();
  uint8_t* odd = even + half;
  even[0] = chunk[0];
  odd[0] = chunk[1] - chunk[chunk.size() - 2] + kZeroDelta;
  for (size_t i = 1; i < half; ++i) {
    even[i] = chunk[2 * i] - chunk[2 * i - 2] + kZeroDelta;
    odd[i] = chunk[2 * i + 1] - chunk[2 * i - 1] + kZeroDelta;
  }
  return deltas;
}

void from_deltas(Bytes deltas, MutableBytes chunk) {
  const size_t half = chunk.size() / 2;
  // The two halves are summed side by side, so the second needs to know where the first will end.
  uint8_t even = kZeroDelta;
  uint8_t odd = even;
  for (const uint8_t delta : deltas.first(half)) odd += delta - kZeroDelta;
  for (size_t i = 0; i < half; ++i) {
    chunk[2 * i] = even += deltas[i] - kZeroDelta;
    chunk[2 * i + 1] = odd += deltas[half + i] - kZeroDelta;
  }
}

/// A negative count is of bytes that follow. Any other is of the repeats of the one byte that follows.
bool expand_runs(Bytes stored, MutableBytes output) {
  while (stored.size() >= 2) {
    const bool is_run = stored[0] < 128;
    const size_t count = is_run ? stored[0] + 1 : 256 - stored[0];
    const size_t used = 1 + (is_run ? 1 : count);
    if (count > output.size() || used > stored.size()) return false;
    is_run ? std::fill_n(output.begin(), count, stored[1]) : std::copy_n(stored.begin() + 1, count, output.begin());
    stored = stored.subspan(used);
    output = output.subspan(count);
  }
  return stored.empty() && output.empty();
}

}  // namespace

void throw_corrupt_exr_chunk() {
  throw_damaged("EXR", "its image data is corrupt, or not of the size that its header states");
}

Buffer expand_exr_chunk(ExrCompression compression, Bytes stored, const ExrChunkLayout& layout, size_t size) {
  if (compression == ExrCompression::None) throw_corrupt_exr_chunk();
  if (compression == ExrCompression::Piz) return expand_piz(stored, layout, size);
  // The allocator keeps one block for the next chunk, where it would give two back to the system.
  const Buffer both(2 * size);
  const MutableBytes deltas = both.bytes().last(size);
  const bool is_whole =
      compression == ExrCompression::RunLength ? expand_runs(stored, deltas) : inflate_exactly(stored, deltas);
  if (!is_whole) throw_corrupt_exr_chunk();
  from_deltas(deltas, both.bytes().first(size));
  return both.first(size);
}

Buffer zip_exr_chunk(const Buffer& chunk) {
  const Buffer zipped = deflate_quickly(to_deltas(chunk.bytes()).bytes());
  return zipped.size() < chunk.size() ? zipped : chunk;
}

}  // namespace texbake
