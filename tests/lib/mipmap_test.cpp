#include <algorithm>
#include <cmath>

#include "support/test.h"
#include "texbake/metrics.h"

namespace texbake::test {
namespace {

constexpr std::array kFilters = {Filter::Box, Filter::Triangle, Filter::Mitchell, Filter::Kaiser, Filter::Lanczos};

Recipe mipmapped(std::string_view codec = "rgba8") {
  Recipe recipe = recipe_for(codec);
  recipe.levels = kAllLevels;
  return recipe;
}

Image level_of(const Image& image, const Recipe& recipe, int level) { return bake({{image}}, recipe).decode({level}); }

TEST_CASE("A checker averages in linear light as colour, and as stored as data") {
  const Image checker = draw({8, 8}, [](int x, int y) {
    return (x + y) % 2 == 0 ? Rgba{0, 0, 0, 255} : Rgba{255, 255, 255, 255};
  });
  Recipe recipe = mipmapped();
  CHECK(pixel_at(level_of(checker, recipe, 1), 1, 1) == Rgba{188, 188, 188, 255});
  recipe.role = Role::Data;
  CHECK(pixel_at(level_of(checker, recipe, 3), 0, 0) == Rgba{128, 128, 128, 255});
}

TEST_CASE("Hidden pixels do not tint a mipmap") {
  const Image image = draw({2, 2}, [](int x, int y) { return x + y == 0 ? Rgba{255, 0, 0, 255} : Rgba{}; });
  CHECK(pixel_at(level_of(image, mipmapped(), 1), 0, 0) == Rgba{255, 0, 0, 64});
}

TEST_CASE("A solid colour is the same in every level, at any size and under any alpha") {
  for (const Filter filter : kFilters) {
    for (const Rgba color : {Rgba{200, 100, 50, 0}, Rgba{1, 254, 77, 3}, Rgba{255, 0, 13, 255}}) {
      Recipe recipe = mipmapped();
      recipe.filter = filter;
      const Texture texture = bake({{solid({301, 96}, color)}}, recipe);
      for (int level = 0; level < texture.shape().levels; ++level) {
        REQUIRE(largest_difference(texture.decode({level}), solid(texture.shape().level_extent(level), color)) == 0);
      }
    }
  }
}

TEST_CASE("Halving 8-bit pixels agrees with halving the same pixels in 16 bits") {
  for (const int channels : {1, 2, 3, 4}) {
    for (const int width : {2, 62, 70, 330}) {
      const Image image = noise({width, 6}, channels, SampleType::U8, width);
      for (const Role role : {Role::Color, Role::Data}) {
        Recipe recipe = mipmapped();
        recipe.role = role;
        const Image half = level_of(image, recipe, 1);
        recipe.codec = &codec_named("rgba16");
        const ErrorStats error = measure_error(level_of(convert(image, channels, SampleType::U16), recipe, 1), half);
        CHECK(*std::max_element(error.largest.begin(), error.largest.end()) < 0.6 / 255);
      }
    }
  }
}

TEST_CASE("Every 8-bit colour value survives halving") {
  const auto ramp = [](int size) {
    return draw({256 * size, size}, [size](int x, int /*y*/) {
      return Rgba{x / size, 255 - x / size, 9, x / size % 3};
    });
  };
  CHECK(largest_difference(level_of(ramp(2), mipmapped(), 1), ramp(1)) == 0);
}

TEST_CASE("Every 16-bit colour value survives the trip through linear light") {
  Image ramp({512, 512}, 1, SampleType::U16);
  for (int i = 0; i < 512 * 512; ++i) ramp.mutable_row<uint16_t>(0)[i] = i / 1024 * 256 + i % 512 / 2;
  const Image half = level_of(ramp, mipmapped("rgba16"), 1);
  int wrong = 0;
  for (int i = 0; i < 65536; ++i) wrong += half.row<uint16_t>(0)[4 * i] != i ? 1 : 0;
  CHECK(wrong == 0);
}

TEST_CASE("The last box level of an odd size is the mean of the whole image") {
  const Image image = noise({637, 423}, 1, SampleType::U8, 4);
  double sum = 0;
  for (size_t i = 0; i < image.extent().area(); ++i) sum += image.row(0)[i];
  const Image last = level_of(image, mipmapped("r16"), 9);
  CHECK(std::abs(255 * last.pixel(0, 0)[0] - sum / static_cast<double>(image.extent().area())) < 0.01);
}

TEST_CASE("Each axis has its own wrap mode") {
  const Image image = draw({32, 32}, [](int x, int y) {
    return x == 0 || y == 0 ? Rgba{255, 255, 255, 255} : Rgba{0, 0, 0, 255};
  });
  Recipe recipe = mipmapped();
  recipe.filter = Filter::Kaiser;
  recipe.wrap = Wraps{Wrap::Repeat, Wrap::Clamp};
  const Image half = level_of(image, recipe, 1);
  CHECK(pixel_at(half, 15, 8)[0] > 50);
  CHECK(pixel_at(half, 8, 15)[0] == 0);
}

TEST_CASE("An alpha cutoff keeps foliage from thinning out") {
  const Image random = noise({64, 64}, 1, SampleType::U16, 5);
  const Image image = draw({64, 64}, [&](int x, int y) {
    return Rgba{0, 99, 0, static_cast<int>(255.9 * std::pow(random.pixel(x, y)[0], 2))};
  });
  for (const char* codec : {"rgba8", "bc1"}) {
    Recipe recipe = mipmapped(codec);
    recipe.alpha_cutoff = 0.5f;
    for (int level = 0; level <= 3; ++level) {
      const Image decoded = level_of(image, recipe, level);
      double passing = 0;
      for (size_t i = 0; i < decoded.extent().area(); ++i) passing += decoded.row(0)[4 * i + 3] >= 128 ? 1 : 0;
      CHECK(std::abs(passing / static_cast<double>(decoded.extent().area()) - 0.293) < 0.03);
    }
  }
}

TEST_CASE("Premultiplying follows the label") {
  Recipe recipe = mipmapped();
  recipe.premultiply = true;
  const Image image = solid({4, 4}, {255, 255, 255, 128});
  for (const int level : {0, 2}) {
    recipe.srgb = true;
    CHECK(pixel_at(level_of(image, recipe, level), 0, 0) == Rgba{188, 188, 188, 128});
    recipe.srgb = false;
    CHECK(pixel_at(level_of(image, recipe, level), 0, 0) == Rgba{128, 128, 128, 128});
  }
}

TEST_CASE("A premultiplied source gets no bright fringe under a linear label") {
  Recipe recipe = mipmapped();
  recipe.alpha = AlphaMode::Premultiplied;
  recipe.srgb = false;
  const Image image = draw({2, 2}, [](int x, int y) { return x + y == 0 ? Rgba{255, 255, 255, 255} : Rgba{}; });
  CHECK(pixel_at(level_of(image, recipe, 1), 0, 0) == Rgba{64, 64, 64, 64});
}

TEST_CASE("Resizing to blocks never rounds a side to zero") {
  Recipe recipe = recipe_for("bc1");
  recipe.resize = {SizeRule::Kind::Block};
  CHECK(bake({{solid({8, 1}, {1, 2, 3, 255})}}, recipe).shape().extent == Extent{8, 4});
  CHECK(bake({{solid({1, 1}, {1, 2, 3, 255})}}, recipe).shape().extent == Extent{4, 4});
}

}  // namespace
}  // namespace texbake::test
