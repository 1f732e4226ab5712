#pragma once

// Deflate streams, through ISA-L.

#include <memory>

#include "texbake/buffer.h"

struct inflate_state;  // NOLINT(readability-identifier-naming): ISA-L's name.

namespace texbake {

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

  std::unique_ptr<inflate_state> state_;
  std::span<const Bytes> pieces_;
  Bytes unread_;
  size_t total_ = 0;
  bool has_failed_ = false;
};

/// Returns false unless the zlib stream is sound and fills `output` exactly.
bool inflate_exactly(Bytes stream, MutableBytes output);

}  // namespace texbake
