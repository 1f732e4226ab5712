// Whatever a reader accepts must decode, and must come back unchanged from every container that can hold it.

#include <algorithm>
#include <cstdlib>

#include "fuzz.h"
#include "texbake/formats/container.h"

void texbake::fuzz::consume(Bytes input) {
  const Texture texture = read_texture(input);
  if (texture.bytes().size() > kMostPixels / 16) return;
  texture.decode(surfaces_of(texture.shape()).back());
  const Container& container = all_containers()[input.back() % all_containers().size()];
  const std::vector<uint8_t> file = write_texture(texture, container);
  if (container.read == nullptr) return;
  try {
    const Texture again = read_texture(file);
    if (!std::equal(again.bytes().begin(), again.bytes().end(), texture.bytes().begin(), texture.bytes().end()))
      std::abort();
  } catch (const Error&) {
    std::abort();
  }
}
