// Five bytes give the width, the height, whether there is alpha, and the size of the global data. The level follows
// that. Whatever is accepted must decode, and must come back unchanged when it is coded again.

#include <algorithm>
#include <cstdlib>

#include "fuzz.h"
#include "texbake/texture.h"

void texbake::fuzz::consume(Bytes input) {
  static const Codec& codec = codec_named("etc1s");
  if (input.size() < 5 || !codec.whole_texture) return;
  const TextureInfo info(codec, {.extent = {1 + input[0], 1 + input[1]}}, {.opaque = input[2] % 2 == 0});
  const Bytes data = input.subspan(5);
  const auto level = data.begin() + std::min<ptrdiff_t>(input[3] | input[4] << 8, std::ssize(data));
  const Texture texture = codec.whole_texture->expand(info, {{data.begin(), level}, {{level, data.end()}}});
  texture.decode();
  try {
    if (!std::ranges::equal(codec.whole_texture->expand(info, codec.whole_texture->compress(texture)).bytes(),
                            texture.bytes()))
      std::abort();
  } catch (const Error&) {
    std::abort();
  }
}
