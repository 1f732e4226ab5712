#include <cstdlib>

#include "support/test.h"
#include "texbake/metrics.h"

namespace texbake::test {
namespace {

Image round_trip(const Image& image, const Recipe& recipe) { return bake({{image}}, recipe).decode(); }

TEST_CASE("BC1 keeps solid greys within 1 and free of a tint at every level") {
  const Image greys = draw({1024, 4}, [](int x, int /*y*/) { return Rgba{x / 4, x / 4, x / 4, 255}; });
  for (int quality = kMinQuality; quality <= kMaxQuality; ++quality) {
    const Image decoded = round_trip(greys, recipe_for("bc1", quality));
    CHECK(largest_difference(greys, decoded) <= 1);
    for (int x = 0; x < 1024; x += 4) {
      const Rgba pixel = pixel_at(decoded, x, 0);
      CAPTURE(quality, x / 4);
      REQUIRE(pixel[0] == pixel[2]);
      REQUIRE(std::abs(pixel[0] - pixel[1]) <= 1);
    }
  }
}

TEST_CASE("BC1 gives a 5x5 image four blocks whose edge texels keep the colour") {
  const Image image = solid({5, 5}, {200, 100, 50, 255});
  const Texture texture = bake({{image}}, recipe_for("bc1"));
  CHECK(texture.bytes().size() == 32);
  CHECK(largest_difference(image, texture.decode()) <= 1);
}

TEST_CASE("BC1 keeps holes, stores black under them and leaves the other texels their colour") {
  const auto color_at = [](int x, int y) {
    return (x * 7 + y * 3) % 5 == 0 || y < 4 ? Rgba{} : Rgba{255, x % 2 * 255, 0, 255};
  };
  const Image image = draw({24, 12}, [&](int x, int y) {
    return color_at(x, y)[3] == 0 ? Rgba{0, 0, 255, 0} : color_at(x, y);
  });
  for (const int quality : {1, 5, 9}) {
    const Texture texture = bake({{image}}, recipe_for("bc1", quality));
    CHECK(texture.codec().name == "bc1a");
    CHECK(largest_difference(draw({24, 12}, color_at), texture.decode()) == 0);
  }
}

TEST_CASE("BC1 follows colours that run against each other at the fastest level") {
  const Image image = draw({16, 16}, [](int x, int /*y*/) { return Rgba{x % 4 * 85, 90, 255 - x % 4 * 85, 255}; });
  CHECK(largest_difference(image, round_trip(image, recipe_for("bc1", 1))) <= 26);
}

TEST_CASE("BC1 keeps black on white exact at the fastest level") {
  const Image image = draw({16, 16}, [](int x, int y) {
    return (x + 2 * y) % 3 == 0 ? Rgba{0, 0, 0, 255} : Rgba{255, 255, 255, 255};
  });
  CHECK(largest_difference(image, round_trip(image, recipe_for("bc1", 1))) == 0);
}

TEST_CASE("BC4 is exact for a range of seven") {
  const Image image = draw({256, 4}, [](int x, int y) {
    return Rgba{std::min(255, x / 4 * 4 + (x + y * 4) % 8), 0, 0, 255};
  });
  CHECK(largest_difference(image, round_trip(image, recipe_for("bc4", 1)), kRed) == 0);
}

TEST_CASE("Signed BC4 never stores -128, and keeps -1, 0 and 1") {
  const Image image = draw({12, 4}, [](int x, int /*y*/) { return Rgba{std::min(255, x / 4 * 128), 0, 0, 255}; });
  CHECK(largest_difference(image, round_trip(image, recipe_for("bc4s")), kRed) == 0);
  const Texture texture = bake({{noise({64, 64}, 1, SampleType::U16, 1)}}, recipe_for("bc4s", 9));
  for (size_t at = 0; at < texture.bytes().size(); at += 8) {
    REQUIRE(texture.bytes()[at] != 0x80);
    REQUIRE(texture.bytes()[at + 1] != 0x80);
  }
}

TEST_CASE("BC3 keeps each texel that is wholly clear or wholly opaque so") {
  const Image random = noise({32, 32}, 4, SampleType::U8, 2);
  const Image image = draw({32, 32}, [&](int x, int y) {
    return Rgba{9, 9, 9, std::clamp(pixel_at(random, x, y)[3] * 2 - 128, 0, 255)};
  });
  for (const int quality : {1, 2, 5, 9}) {
    const Image decoded = round_trip(image, recipe_for("bc3", quality));
    for (int i = 0; i < 32 * 32; ++i) {
      const int alpha = pixel_at(image, i % 32, i / 32)[3];
      if (alpha % 255 == 0) REQUIRE(pixel_at(decoded, i % 32, i / 32)[3] == alpha);
    }
  }
}

TEST_CASE("A heavier channel weight lowers that channel's error in BC1") {
  const Image image = noise({64, 64}, 3, SampleType::U8, 3);
  for (const int quality : {2, 5}) {
    Recipe recipe = recipe_for("bc1", quality);
    const double even = measure_error(image, round_trip(image, recipe)).psnr(kBlue);
    recipe.weights = ChannelWeights{1, 1, 10, 1};
    CHECK(measure_error(image, round_trip(image, recipe)).psnr(kBlue) > even + 2);
  }
}

}  // namespace
}  // namespace texbake::test
