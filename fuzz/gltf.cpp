#include "texbake/formats/gltf.h"

#include <algorithm>

#include "fuzz.h"

void texbake::fuzz::consume(Bytes input) {
  const Buffer file(input.size());
  std::copy(input.begin(), input.end(), file.data());
  // Every link leads back to the file itself, so that it can hold a buffer's bytes too.
  const gltf::Model model(file, [&](const std::string& /*path*/) { return Buffer(file); });
  gltf::Replacements replacements;
  for (size_t i = 0; i < model.images().size(); ++i) {
    const gltf::ModelImage& image = model.images()[i];
    for (const gltf::ImageUse& use : image.uses) {
      gltf::options_for(image, use, {});
      replacements[i].emplace_back(1 + i % 7);
    }
  }
  const size_t form = input.size();
  model.write(replacements, {.is_binary = form % 2 == 0, .stem = "model", .keeps_originals = form % 4 < 2});
}
