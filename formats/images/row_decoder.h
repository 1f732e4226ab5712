#pragma once

// Lets a reader hand over its image before the rows are in it.

#include <memory>
#include <vector>

#include "texbake/lazy_image.h"

namespace texbake {

/// Fills an image from the top down, a chunk of rows at a time, in two stages. Each stage gets the chunks in order, on
/// one thread at a time. The first may be some chunks ahead of the second, on another thread.
class RowDecoder {
 public:
  RowDecoder(int rows, size_t scratch) : chunk_rows(rows), scratch_bytes(scratch) {}
  virtual ~RowDecoder() = default;

  virtual void decompress(int first, int end, MutableBytes scratch) = 0;
  /// Gets the scratch memory as `decompress` left it.
  virtual void reconstruct(int /*first*/, int /*end*/, Bytes /*scratch*/) {}
  /// After the last chunk: checks the rest of the file, and returns its flaws.
  virtual std::vector<Diagnostic> finish() = 0;

  const int chunk_rows;
  const size_t scratch_bytes;
};

/// `file` is kept until the decoder is done with it.
std::shared_ptr<RowFeed> feed_from(std::unique_ptr<RowDecoder> decoder, int height, Buffer file);

}  // namespace texbake
