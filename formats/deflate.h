#pragma once

// Deflate streams, through ISA-L or, where that is not to be had, zlib-ng.

#include <memory>

#include "texbake/buffer.h"

namespace texbake {

/// What deflate_isal.cpp and deflate_zlib_ng.cpp each supply.
namespace deflate_library {

class Decoder {
 public:
  enum class Status : uint8_t { Going, Ended, Corrupt };

  virtual ~Decoder() = default;
  /// Drops from the front of each span what it has read or filled. Both are shorter than 4 GiB.
  virtual Status step(Bytes& input, MutableBytes& output) = 0;
};

std::unique_ptr<Decoder> make_decoder(bool has_zlib_header);

/// Compresses quickly, to whole bytes that refer to no earlier ones, so that the results can be joined. Returns the
/// size. `output` must have room for an eighth more than `input`, and 1 KiB.
size_t deflate_alone(Bytes input, bool is_last, MutableBytes output);

uint32_t crc32(Bytes bytes, uint32_t before = 0);
uint32_t adler32(Bytes bytes);

}  // namespace deflate_library

/// The most bytes that one compressed byte can stand for.
inline constexpr size_t kBestDeflateRatio = 1032;

/// Inflates a stream that lies in several pieces, as far at a time as it is asked to.
class Inflater {
 public:
  /// The pieces, and the list of them, must outlive it.
  Inflater(std::span<const Bytes> pieces, bool has_zlib_header);
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater();

  /// Returns false if the stream is corrupt, or ends too soon.
  bool fill(MutableBytes output) { return inflate_into(output) == output.size(); }

  enum class End : uint8_t { Sound, Surplus, Corrupt };
  /// Reads on to the checksum. More than a modest surplus counts as corrupt, so that it cannot cost much time.
  End finish();

 private:
  size_t inflate_into(MutableBytes output);

  std::unique_ptr<deflate_library::Decoder> decoder_;
  std::span<const Bytes> pieces_;
  Bytes unread_;
  size_t total_ = 0;
  bool has_failed_ = false;
  bool has_ended_ = false;
};

/// Returns false unless the zlib stream is sound and fills `output` exactly.
bool inflate_exactly(Bytes stream, MutableBytes output);

}  // namespace texbake
