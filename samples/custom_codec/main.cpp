// Teaches texbake OpenGL's one-byte format R3_G3_B2, then bakes an image with it: mipmaps and KTX come for free.

#include <texbake/bake.h>
#include <texbake/formats/container.h>
#include <texbake/formats/image_file.h>
#include <texbake/threads.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <stdexcept>

namespace {

using texbake::Image;

constexpr texbake::BitLayout kLayout = {{{.shift = 5, .bits = 3}, {.shift = 2, .bits = 3}, {.shift = 0, .bits = 2}}};

int rescale(uint64_t value, uint64_t from, uint64_t to) { return static_cast<int>((value * to + from / 2) / from); }

void encode(const Image& image, const texbake::EncodeSettings& settings, texbake::MutableBytes blocks) {
  const Image rgb = texbake::convert(image, 3, texbake::SampleType::U8);
  const auto width = static_cast<size_t>(rgb.width());
  texbake::parallel_rows(rgb.width(), rgb.height(), [&](int first, int end) {
    for (int y = first; y < end; ++y) {
      for (size_t x = 0; x < width; ++x) {
        int pixel = 0;
        for (size_t c = 0; c < 3; ++c)
          pixel |= rescale(rgb.row(y)[3 * x + c], 255, kLayout[c].max_code()) << kLayout[c].shift;
        blocks[y * width + x] = static_cast<uint8_t>(pixel);
      }
    }
    if (settings.progress) settings.progress(width * (end - first));
  });
}

Image decode(texbake::Bytes blocks, texbake::Extent extent, bool /*srgb*/) {
  Image rgb(extent, 3, texbake::SampleType::U8);
  const auto width = static_cast<size_t>(extent.width);
  for (int y = 0; y < extent.height; ++y) {
    for (size_t x = 0; x < width; ++x) {
      for (size_t c = 0; c < 3; ++c) {
        const uint64_t max_code = kLayout[c].max_code();
        const uint64_t code = blocks[y * width + x] >> kLayout[c].shift & max_code;
        rgb.mutable_row(y)[3 * x + c] = static_cast<uint8_t>(rescale(code, max_code, 255));
      }
    }
  }
  return rgb;
}

const texbake::Codec& register_rgb332() {
  constexpr uint32_t kGlR3G3B2 = 0x2A10, kGlRgb = 0x1907, kGlUnsignedByte332 = 0x8032;
  texbake::register_format_ids(
      {.codec = "rgb332", .gl = {.linear = kGlR3G3B2}, .gl_pixels = {.format = kGlRgb, .type = kGlUnsignedByte332}});
  return texbake::register_codec({.name = "rgb332",
                                  .summary = "RGB in one byte",
                                  .block = {1, 1},
                                  .block_bytes = 1,
                                  .layout = kLayout,
                                  .encode = encode,
                                  .decode = decode});
}

std::vector<uint8_t> load(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

void save(const std::string& path, const std::vector<uint8_t>& bytes) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: bake_rgb332 IMAGE TEXTURE.ktx PREVIEW.png");
  const texbake::Recipe recipe = {.codec = &register_rgb332(), .levels = texbake::kAllLevels};
  const texbake::Texture texture = texbake::bake({.images = {texbake::read_image(load(argv[1]))}}, recipe);
  save(argv[2], texbake::write_texture(texture, texbake::container_named("ktx")));
  // The registered ids let the reader find the codec again.
  save(argv[3], texbake::write_png(texbake::read_texture(load(argv[2])).decode()));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
