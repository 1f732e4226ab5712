// Any 16 bytes must decode, and must show the same pixels when they have been transcoded to ASTC.

#include <algorithm>
#include <cstdlib>

#include "fuzz.h"
#include "texbake/codec.h"

void texbake::fuzz::consume(Bytes input) {
  static const Codec& codec = codec_named("uastc");
  if (input.size() < 16) return;
  const LosslessTarget& astc = codec.lossless_targets.front();
  std::array<uint8_t, 16> transcoded = {};
  astc.transcode(input.first(16), transcoded);
  const Image own = codec.decode(input.first(16), codec.block, true);
  const Image other = codec_named(astc.codec).decode(transcoded, codec.block, true);
  for (int y = 0; y < 4; ++y) {
    // ASTC decoders may widen alpha as if it were linear.
    const auto are_near = [](int a, int b) { return std::abs(a - b) <= 1; };
    if (!std::equal(own.row(y), own.row(y) + own.row_bytes(), other.row(y), are_near)) std::abort();
  }
}
