// Radiance files, through stb_image_write.

#include <algorithm>

#include "texbake/formats/image_file.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image_write.h>

namespace texbake {
namespace {

void append(void* file, void* bytes, int size) {
  auto& output = *static_cast<std::vector<uint8_t>*>(file);
  output.insert(output.end(), static_cast<uint8_t*>(bytes), static_cast<uint8_t*>(bytes) + size);
}

}  // namespace

std::vector<uint8_t> write_radiance(const Image& image) {
  const Image rgb = convert(image, 3, SampleType::F32);
  std::vector<float> samples;
  samples.reserve(3 * rgb.extent().area());
  for (int y = 0; y < rgb.height(); ++y) {
    for (const float sample : std::span(rgb.row<float>(y), 3 * rgb.width()))
      samples.push_back(sample > 0 ? std::min(sample, 1e38f) : 0);
  }
  std::vector<uint8_t> file;
  stbi_write_hdr_to_func(append, &file, rgb.width(), rgb.height(), 3, samples.data());
  return file;
}

}  // namespace texbake
