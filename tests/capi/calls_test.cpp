#include <algorithm>
#include <cstring>

#include "capi/host.h"
#include "texbake/formats/bake_files.h"
#include "texbake/formats/image_file.h"
#include "texbake/options.h"

namespace texbake::test {
namespace {

constexpr uint8_t kUntouched = 0xA5;

ByteVector blocks_of(const Texture& texture) { return {texture.bytes().begin(), texture.bytes().end()}; }

/// Floats that half floats hold exactly, from 1 to 2 and 0.5 to 1.
Image exact_floats(const Image& bytes, ByteVector& halves) {
  Image floats(bytes.extent(), bytes.channels(), SampleType::F32);
  for (size_t i = 0; i < bytes.row_bytes() * bytes.height(); ++i) {
    const uint8_t byte = bytes.row(0)[i];
    floats.mutable_row<float>(0)[i] = (1 + static_cast<float>(byte) / 1024) / (byte % 2 == 0 ? 1 : 2);
    halves.insert(halves.end(), {byte, static_cast<uint8_t>(byte % 2 == 0 ? 0x3C : 0x38)});
  }
  return floats;
}

/// Rows get gaps, but the last, and pixels may get blue first.
ByteVector laid_out(const uint8_t* pixels, const texbake_layout& layout, size_t channels, size_t sample) {
  const size_t row = layout.width * channels * sample;
  ByteVector bytes((layout.height - 1) * layout.pitch + row, kUntouched);
  for (int y = 0; y < layout.height; ++y) {
    uint8_t* const start = &bytes[y * layout.pitch];
    std::memcpy(start, pixels + y * row, row);
    for (size_t at = 0; at < row && layout.channels >= TEXBAKE_BGR; at += channels * sample)
      std::swap_ranges(start + at, start + at + sample, start + at + 2 * sample);
  }
  return bytes;
}

TEST_CASE("Every layout of pixels is read and written as the same picture") {
  const Context context = make_context();
  constexpr std::array kChannelCounts = {0, 1, 2, 3, 4, 3, 4};
  constexpr std::array kLosslessCodecs = {"", "rgba8", "rgba16", "rgba16f", "rgba32f"};
  for (const Extent extent : {Extent{1, 1}, Extent{37, 5}, Extent{701, 403}}) {
    for (int order = TEXBAKE_GREY; order <= TEXBAKE_BGRA; ++order) {
      for (int samples = TEXBAKE_U8; samples <= TEXBAKE_F32; ++samples) {
        CAPTURE(extent.width, order, samples);
        const int channels = kChannelCounts[order];
        ByteVector halves;
        Image image = noise(extent, channels, samples == TEXBAKE_U16 ? SampleType::U16 : SampleType::U8, 1);
        if (samples >= TEXBAKE_F16) image = exact_floats(image, halves);
        const size_t sample = samples == TEXBAKE_F16 ? 2 : sample_bytes(image.type());
        const texbake_layout layout = {extent.width, extent.height, order, samples,
                                       (extent.width * channels + 3) * sample};
        const ByteVector given =
            laid_out(samples == TEXBAKE_F16 ? halves.data() : image.row(0), layout, channels, sample);

        const char* const codec = kLosslessCodecs[samples];
        const std::string encoder = std::string("encoder=") + codec;
        const ByteVector blocks = call(texbake_bake, context, {{nullptr, given.data(), given.size(), &layout}},
                                       {encoder.c_str(), "role=data"})
                                      .blocks();
        REQUIRE((blocks == blocks_of(bake({{image}}, recipe_from({{"encoder", codec}, {"role", "data"}})))));

        ByteVector decoded(given.size(), kUntouched);
        REQUIRE(texbake_decode(context.get(), codec, 0, blocks.data(), blocks.size(), &layout, decoded.data(),
                               decoded.size()) == TEXBAKE_OK);
        REQUIRE((decoded == given));
      }
    }
  }
}

TEST_CASE("A plan describes the files that a bake gives, and they can be read back") {
  const Context context = make_context();
  const ByteVector png = write_png(noise({64, 32}, 4, SampleType::U8, 2));
  const std::vector<texbake_input> inputs = {{"in.png", png.data(), png.size(), nullptr}};
  const Words options = {"target=android-legacy", "mipmaps", "dither"};
  const Outcome plan = call(texbake_plan, context, inputs, options);
  const Outcome baked = call(texbake_bake, context, inputs, options);
  const BakedFiles expected = bake_files(png, recipe_from({{"target", "android-legacy"}, {"mipmaps", "true"}}));
  REQUIRE(baked.result->texture_count == 2);
  CHECK(std::string(baked.texture(1).file_ending) == "_alpha.ktx");
  REQUIRE(plan.result->warning_count == 1);
  CHECK(std::string(plan.result->warnings[0]).starts_with("\"dither\""));
  for (size_t i = 0; i < 2; ++i) {
    CHECK((baked.file(i) == expected.files[i]));
    CHECK(plan.texture(i).file_size == expected.files[i].size());
    CHECK(plan.texture(i).blocks == nullptr);
  }

  texbake_result* read = nullptr;
  const texbake_status status = texbake_read(context.get(), baked.texture().file, baked.texture().file_size, &read);
  const Outcome again = {status, {read, texbake_free_result}};
  REQUIRE((again.blocks() == baked.blocks()));
  REQUIRE(again.texture().surface_count == 7);
  const texbake_surface& third = again.texture().surfaces[2];
  CHECK(std::array<size_t, 4>{size_t(third.width), size_t(third.height), third.offset, third.size} ==
        std::array<size_t, 4>{16, 8, 1024 + 256, 64});
  CHECK(again.texture().gl_format == 0x8D64);
}

TEST_CASE("Inputs become faces, or serve the options that name them") {
  const Context context = make_context();
  std::array<texbake_layout, 2> layouts;
  const Image face = solid({8, 8}, {10, 20, 30, 255});
  const Outcome cube = call(texbake_bake, context, {6, input_of(face, layouts[0])}, {"encoder=bc7", "cube"});
  REQUIRE(cube.status == TEXBAKE_OK);
  CHECK(cube.texture().surfaces[5].face == 5);
  CHECK(std::array{cube.texture().vk_format, cube.texture().dxgi_format} == std::array{146U, 99U});

  const Image mask = solid({8, 8}, {77, 0, 0, 255});
  const ByteVector packed =
      call(texbake_bake, context, {input_of(mask, layouts[1], "mask"), input_of(face, layouts[0])},
           {"encoder=rgba8", "channel=g=mask"})
          .blocks();
  REQUIRE(packed.size() == 256);
  CHECK(ByteVector(packed.begin(), packed.begin() + 4) == ByteVector{10, 77, 30, 255});
}

TEST_CASE("Encoding into a buffer gives a bake's blocks, and stays inside them") {
  const Context context = make_context();
  const Image image = noise({64, 64}, 4, SampleType::U8, 3);
  texbake_layout layout;
  const texbake_input input = input_of(image, layout);
  for (const char* encoder : {"encoder=bc3", "encoder=astc-10x6", "encoder=pvrtc-2", "encoder=etc1s"}) {
    for (const char* levels : {"levels=1", "mipmaps"}) {
      CAPTURE(encoder, levels);
      const Words options = {encoder, levels, "quality=1", nullptr};
      const Outcome baked = bake_image(context, image, options);
      ByteVector expected = baked.blocks();
      CHECK(baked.texture().surfaces[0].size == texbake_surface_size(baked.texture().codec, 64, 64));
      ByteVector buffer(expected.size() + 1, kUntouched);
      CHECK(texbake_encode(context.get(), &input, options.data(), buffer.data(), expected.size() - 1, nullptr) ==
            TEXBAKE_BAD_ARGUMENT);
      CHECK((buffer == ByteVector(buffer.size(), kUntouched)));
      CHECK(texbake_encode(context.get(), &input, options.data(), buffer.data(), buffer.size(), nullptr) == TEXBAKE_OK);
      expected.push_back(kUntouched);
      CHECK((buffer == expected));
    }
  }
  ByteVector buffer(1 << 16);
  for (const char* option : {"format=dds", "min-psnr=10", "split-alpha=file"}) {
    const Words options = {"encoder=etc1", option, nullptr};
    CHECK(texbake_encode(context.get(), &input, options.data(), buffer.data(), buffer.size(), nullptr) ==
          TEXBAKE_BAD_OPTIONS);
  }
}

TEST_CASE("Each kind of failure has its status, code and message, until the next call") {
  const Context context = make_context();
  const Image image = noise({12, 12}, 3, SampleType::U8, 4);
  const auto check = [&](const Outcome& outcome, texbake_status status, const std::string& code, const char* words) {
    CAPTURE(texbake_error_message(context.get()));
    CHECK(outcome.status == status);
    CHECK((outcome.result == nullptr) == (status != TEXBAKE_OK));
    CHECK(texbake_error_code(context.get()) == code);
    CHECK(says(context, words));
  };
  check(bake_image(context, image, {"encoder=bc77"}), TEXBAKE_BAD_OPTIONS, "unknown-name", "bc7?");
  check(bake_image(context, image, {"mipmap"}), TEXBAKE_BAD_OPTIONS, "unknown-name", "mipmaps?");
  check(bake_image(context, image, {"quality"}), TEXBAKE_BAD_OPTIONS, "bad-usage", "quality=1..9");
  check(bake_image(context, image, {"encoder=pvrtc"}), TEXBAKE_BAD_INPUT, "size-rule", "\"resize=");
  check(bake_image(context, image, {"encoder=bc1", "min-psnr=90"}), TEXBAKE_GATE_FAILED, "gate-failed", "min-psnr=90");
  const ByteVector png = write_png(image);
  check(call(texbake_bake, context, {{"cut.png", png.data(), png.size() / 2, nullptr}}, {"format=dds"}),
        TEXBAKE_BAD_INPUT, "damaged-file", "cut.png: ");
  check(bake_image(context, image, {"encoder=bc1"}), TEXBAKE_OK, "", "");
  CHECK(std::string(texbake_error_message(context.get())).empty());
}

TEST_CASE("Impossible layouts are refused before any pixel is read") {
  const Context context = make_context();
  const std::vector<uint16_t> pixels(size_t{4} * 4 * 4);
  const auto status_of = [&](texbake_layout layout, size_t size = 128, size_t offset = 0) {
    const texbake_input input = {nullptr, reinterpret_cast<const char*>(pixels.data()) + offset, size, &layout};
    return call(texbake_bake, context, {input}, {"encoder=bc1"}).status;
  };
  CHECK(status_of({4, 4, TEXBAKE_RGBA, TEXBAKE_U16}) == TEXBAKE_OK);
  CHECK(status_of({4, 4, TEXBAKE_RGBA, TEXBAKE_U16}, 127) == TEXBAKE_BAD_ARGUMENT);
  CHECK(status_of({2, 2, TEXBAKE_RGBA, TEXBAKE_U16}, 100, 1) == TEXBAKE_BAD_ARGUMENT);
  CHECK(status_of({INT32_MAX, 4, TEXBAKE_RGBA, TEXBAKE_U8}) == TEXBAKE_BAD_INPUT);
  for (const texbake_layout layout : std::initializer_list<texbake_layout>{{},
                                                                           {0, 4, TEXBAKE_RGB, TEXBAKE_U8},
                                                                           {4, -4, TEXBAKE_RGB, TEXBAKE_U8},
                                                                           {4, 4, 7, TEXBAKE_U8},
                                                                           {4, 4, TEXBAKE_RGB, 5},
                                                                           {4, 4, TEXBAKE_RGB, TEXBAKE_U8, 11},
                                                                           {2, 2, TEXBAKE_RGB, TEXBAKE_F16, 13},
                                                                           {4, 3, TEXBAKE_RGB, TEXBAKE_U8, 1ULL << 63}})
    CHECK(status_of(layout) == TEXBAKE_BAD_ARGUMENT);
}

TEST_CASE("Null pointers and wrong sizes are refused") {
  const Context owner = make_context();
  texbake_context* const context = owner.get();
  const Image image = solid({4, 4}, {1, 2, 3, 255});
  texbake_layout layout;
  const texbake_input input = input_of(image, layout);
  const texbake_input no_pixels = {nullptr, nullptr, 64, &layout};
  const texbake_input no_file = {nullptr, nullptr, 64, nullptr};
  const Words words = {"encoder=bc1", nullptr};
  const char* const* options = words.data();
  const texbake_threads too_few = {-1};
  texbake_context* other = nullptr;
  texbake_result* result = nullptr;
  std::array<uint8_t, 64> buffer = {};
  uint8_t* const bytes = buffer.data();
  const std::vector statuses = {texbake_create(nullptr, nullptr),
                                texbake_create(&too_few, &other),
                                texbake_set_progress(nullptr, nullptr, nullptr),
                                texbake_set_cancelled(nullptr, 1),
                                texbake_bake(nullptr, &input, 1, options, &result),
                                texbake_bake(context, nullptr, 1, options, &result),
                                texbake_bake(context, &input, 0, options, &result),
                                texbake_bake(context, &no_pixels, 1, options, &result),
                                texbake_plan(context, &no_file, 1, options, &result),
                                texbake_plan(context, &input, 1, options, nullptr),
                                texbake_encode(context, nullptr, options, bytes, 8, &result),
                                texbake_encode(context, &input, options, nullptr, 8, &result),
                                texbake_read(context, nullptr, 8, &result),
                                texbake_decode(nullptr, "bc1", 0, bytes, 8, &layout, bytes, 64),
                                texbake_decode(context, nullptr, 0, bytes, 8, &layout, bytes, 64),
                                texbake_decode(context, "bc1", 0, nullptr, 8, &layout, bytes, 64),
                                texbake_decode(context, "bc1", 0, bytes, 7, &layout, bytes, 64),
                                texbake_decode(context, "bc1", 0, bytes, 8, nullptr, bytes, 64),
                                texbake_decode(context, "bc1", 0, bytes, 8, &layout, nullptr, 64),
                                texbake_decode(context, "bc1", 0, bytes, 8, &layout, bytes, 63)};
  CHECK(statuses == std::vector(statuses.size(), TEXBAKE_BAD_ARGUMENT));
  CHECK(texbake_read(context, nullptr, 0, &result) == TEXBAKE_BAD_INPUT);
  CHECK(result == nullptr);
  CHECK(texbake_bake(context, &input, 1, nullptr, &result) == TEXBAKE_OK);
  texbake_free_result(result);
  CHECK(texbake_surface_size(nullptr, 4, 4) + texbake_surface_size("bc9", 4, 4) + texbake_surface_size("bc1", 0, 4) ==
        0);
  CHECK(std::string(texbake_error_code(nullptr)) == "bad-argument");
}

}  // namespace
}  // namespace texbake::test
