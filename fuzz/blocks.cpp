// The first three bytes choose a codec and a size. The rest are repeated to fill its blocks.

#include <vector>

#include "fuzz.h"
#include "texbake/texture.h"

void texbake::fuzz::consume(Bytes input) {
  static const std::vector<const Codec*> codecs = all_codecs();
  if (input.size() < 4) return;
  const Codec& codec = *codecs[input[0] % codecs.size()];
  const auto side = [&](uint8_t byte) { return codec.needs_power_of_two ? 1 << byte % 6 : 1 + byte % 26; };
  const Texture texture(codec, {.extent = {side(input[1]), side(input[2])}},
                        {.srgb = input[1] >= 128 && codec.has_srgb});
  const Bytes content = input.subspan(3);
  for (size_t i = 0; i < texture.bytes().size(); ++i) texture.bytes()[i] = content[i % content.size()];
  texture.decode();
}
