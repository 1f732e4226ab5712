// Seeded properties over sizes, codecs, shapes and containers. CI also runs them under the sanitizers.

#include <algorithm>
#include <random>

#include "support/test.h"
#include "texbake/error.h"
#include "texbake/formats/container.h"
#include "texbake/formats/image_file.h"

namespace texbake::test {
namespace {

class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  int below(size_t count) { return static_cast<int>(engine_() % count); }

  Extent extent_for(const Codec& codec) {
    const auto side = [&] { return codec.needs_power_of_two ? 1 << below(6) : 1 + below(below(4) == 0 ? 90 : 20); };
    return {side(), side()};
  }

 private:
  std::mt19937 engine_;
};

/// Random blocks, in a random shape that the container can hold.
Texture random_texture(const Codec& codec, const Container& container, Dice& dice) {
  Shape shape = {.extent = dice.extent_for(codec)};
  const ShapeSupport& shapes = container.headers.back().shapes;
  const int kind = dice.below(4);
  if (kind == 0 && shapes.volumes) shape.depth = 2 + dice.below(4);
  if (kind == 1 && shapes.cubes) shape = {.extent = {shape.extent.width, shape.extent.width}, .faces = 6};
  if (kind > 0 && dice.below(2) == 0 && shapes.arrays) shape.layers = 2 + dice.below(2);
  shape.is_array = shape.layers > 1;
  if (shapes.levels) shape.levels = 1 + dice.below(shape.full_chain());
  const Texture texture(codec, shape);
  for (uint8_t& byte : texture.bytes()) byte = dice.below(256);
  // Both halves of an ETC1S block have one differential colour and one table.
  for (size_t at = 0; codec.name == "etc1s" && at < texture.bytes().size(); at += 8) {
    const MutableBytes half = texture.bytes().subspan(at);
    for (size_t c = 0; c < 3; ++c) half[c] &= 0xF8;
    half[3] = half[3] % 8 * 0x24 + 2;
  }
  return texture;
}

/// Calls `visit` with a texture for each pair of a codec and a container that has a header.
void for_each_legal_pair(Dice& dice, const std::function<void(const Texture&, const Container&)>& visit) {
  for (const Codec* codec : all_codecs()) {
    for (const Container& container : all_containers()) {
      if (container.read == nullptr || !container.holds(*codec)) continue;
      Texture texture = random_texture(*codec, container, dice);
      // The DX10 header, which arrays need, lacks a few of the legacy header's formats.
      while (container.name == "dds" && texture.shape().is_array && format_ids_of(*codec).dxgi.linear == 0) {
        texture = random_texture(*codec, container, dice);
      }
      CAPTURE(codec->name, container.name);
      visit(texture, container);
    }
  }
}

TEST_CASE("Every container gives back the shape and the bytes of every codec") {
  Dice dice(1);
  for (int round = 0; round < 4; ++round) {
    for_each_legal_pair(dice, [&](const Texture& texture, const Container& container) {
      const Texture again = read_texture(write_texture(texture, container, {.zstd_level = round % 2}));
      REQUIRE(again.shape() == texture.shape());
      REQUIRE(std::equal(again.bytes().begin(), again.bytes().end(), texture.bytes().begin(), texture.bytes().end()));
    });
  }
}

TEST_CASE("A texture file that is cut short is refused, and a damaged one is refused or decodes") {
  Dice dice(2);
  for_each_legal_pair(dice, [&](const Texture& texture, const Container& container) {
    std::vector<uint8_t> file = write_texture(texture, container);
    REQUIRE_THROWS_AS(read_texture(Bytes(file).first(dice.below(file.size() - 3))), Error);
    file[dice.below(std::min<size_t>(file.size(), 150))] = dice.below(256);
    std::optional<Texture> damaged;
    try {
      damaged = read_texture(file);
    } catch (const Error&) {
      return;
    }
    REQUIRE(damaged->decode().extent() == damaged->shape().extent);
  });
}

TEST_CASE("Every codec takes any size, sample type, filter and level, and keeps a solid colour") {
  Dice dice(3);
  for (const Codec* codec : all_codecs()) {
    for (int round = 0; round < 3; ++round) {
      const Recipe recipe = {.codec = codec,
                             .quality = 1 + 3 * round + dice.below(3),
                             .role = Role::Data,
                             .alpha = codec->has_alpha() ? AlphaMode::Data : AlphaMode::Ignore,
                             .levels = kAllLevels,
                             .filter = static_cast<Filter>(dice.below(5)),
                             .wrap = Wraps{static_cast<Wrap>(dice.below(3)), static_cast<Wrap>(dice.below(3))}};
      const Extent extent = round < 2 ? dice.extent_for(*codec) : Extent{8, 4};
      const auto type = static_cast<SampleType>(dice.below(codec->is_float() ? 3 : 2));
      CAPTURE(codec->name, extent.width, extent.height, *recipe.quality);
      REQUIRE(bake({{noise(extent, 1 + dice.below(4), type, round)}}, recipe).decode().extent() == extent);
      const Texture texture = bake({{convert(solid(extent, {136, 136, 136, 255}), 1 + dice.below(4), type)}}, recipe);
      const Image last = texture.decode({texture.shape().levels - 1});
      REQUIRE(largest_difference(last, solid({1, 1}, {136, 136, 136, 255}), codec->channels) <= 4);
    }
  }
}

TEST_CASE("An image file that is cut short is refused, and a damaged one is refused or read") {
  Dice dice(4);
  const Image image = draw({40, 20}, [](int x, int y) { return Rgba{x / 4, y, x * y % 256, 255}; });
  const auto as_png = +[](const Image& pixels) { return write_png(pixels); };
  for (const auto write : {as_png, write_exr, write_radiance}) {
    const std::vector<uint8_t> whole = write(image);
    for (int round = 0; round < 300; ++round) {
      std::vector<uint8_t> file = whole;
      // A PNG file has every pixel without its last chunk.
      const size_t needed = file.size() - (write == as_png ? 12 : 0);
      REQUIRE_THROWS_AS(read_image(Bytes(file).first(dice.below(needed))), Error);
      file[dice.below(std::min<size_t>(file.size(), 500))] = dice.below(256);
      std::optional<Image> damaged;
      try {
        damaged = read_image(file);
      } catch (const Error&) {
        continue;
      }
      REQUIRE(damaged->extent() == peek_image_size(file).value().extent);
    }
  }
}

TEST_CASE("Written images read back the same") {
  for (int channels = 1; channels <= 4; ++channels) {
    const Image image = noise({31, 18}, channels, SampleType::U8, channels);
    CHECK(largest_difference(read_image(write_png(image)), image) == 0);
    CHECK(largest_difference(read_image(write_exr(image)), image) == 0);
  }
}

}  // namespace
}  // namespace texbake::test
