// Seeded properties of the planner, over random options and sources.

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "support/test.h"
#include "texbake/formats/bake_files.h"
#include "texbake/formats/image_file.h"
#include "texbake/options.h"
#include "texbake/parse.h"
#include "texbake/text.h"

namespace texbake::test {
namespace {

using Options = std::vector<Option>;

/// Whether the plan shows that the source has no need of an option, or meets it anyway.
using IsMet = std::function<bool(const Recipe& asked, const Plan& plan, const Source& source)>;

struct OptionRow {
  /// With spaces between. None is the default.
  std::string_view values;
  IsMet is_met;
};

const Output& first(const Plan& plan) { return plan.outputs.front(); }
const Codec& codec_of(const Plan& plan) { return first(plan).texture.codec(); }
const Shape& shape_of(const Plan& plan) { return first(plan).texture.shape(); }
bool is_copy(const Plan& plan) { return first(plan).copies_blocks; }
bool makes_levels(const Plan& plan) { return shape_of(plan).levels > first(plan).preparation.supplied_levels; }
bool is_opaque(const Source& s) { return s.facts.pixels && s.facts.pixels->transparency == Transparency::Opaque; }

bool filters_nothing(const Plan& plan) {
  const Preparation& steps = first(plan).preparation;
  return !makes_levels(plan) && steps.picture == plan.assembly.shape.level_extent(steps.first_level);
}

bool has_only_textures(const Source& source) {
  const std::vector<InputFacts>& inputs = source.facts.inputs;
  return std::all_of(inputs.begin(), inputs.end(), [](const InputFacts& input) { return input.texture.has_value(); });
}

bool meets(const SizeRule& rule, const Plan& plan) {
  const Extent size = first(plan).preparation.picture;
  const Extent block = codec_of(plan).block;
  if (rule.kind == SizeRule::Kind::Exact) return size == rule.exact;
  if (rule.kind == SizeRule::Kind::Percent) return size == plan.assembly.shape.level_extent(1);
  if (rule.kind == SizeRule::Kind::Block) return size.width % block.width == 0 && size.height % block.height == 0;
  return std::has_single_bit(size.area()) && (rule.kind == SizeRule::Kind::PowerOfTwo || size.width == size.height);
}

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): a table of full lambdas would bury the conditions.
#define MET_IF(condition)                                                                                  \
  []([[maybe_unused]] const Recipe& r, [[maybe_unused]] const Plan& p, [[maybe_unused]] const Source& s) { \
    return condition;                                                                                      \
  }

const std::map<std::string, OptionRow>& option_rows() {
  static const std::map<std::string, OptionRow> rows = {
      {"encoder",
       {"bc1 bc3 bc4 bc5 bc6h bc7 dxt2 etc1 etc2-a1 eac-r11 astc astc-5x4 pvrtc rgb8 la8 rgb565 rgba5551 rgba16 "
        "rgba16f",
        MET_IF(p.is_fallback ||
               (r.family ? codec_of(p).family == r.family : codec_of(p).block_bytes == r.codec->block_bytes))}},
      {"format",
       {"dds ktx ktx2 pvr pvr2 pvr3 astc pkm raw", MET_IF(first(p).header->container.starts_with(*r.format))}},
      {"target", {"desktop android android-legacy ios ios-legacy universal", MET_IF(r.format.has_value())}},
      {"budget", {"low", MET_IF(r.target != nullptr)}},
      {"quality", {"1 2", MET_IF(is_copy(p) || !codec_of(p).is_compressed())}},
      {"bits-per-pixel",
       {"2 4 8", MET_IF(p.is_fallback || std::abs(codec_of(p).bits_per_pixel() - *r.bits_per_pixel) < 0.5)}},
      {"block-width", {"4 8", MET_IF(codec_of(p).block.width == r.block_width)}},
      {"block-height", {"4 8", MET_IF(codec_of(p).block.height == r.block_height)}},
      {"channel-weighting", {"perceptual 1,0,2", MET_IF(is_copy(p) || first(p).preparation.normal.has_value())}},
      {"punchthrough", {"unused forced", MET_IF(false)}},
      {"require-square", {"true", MET_IF(shape_of(p).extent.width == shape_of(p).extent.height)}},
      {"dither", {"true", MET_IF(is_copy(p))}},
      {"dx10", {"true", MET_IF(first(p).header->variant == kDx10)}},
      {"zstd", {"1", MET_IF(false)}},
      {"rdo", {"1", MET_IF(false)}},
      {"role", {"color normal data", MET_IF(p.assembly.role == r.role)}},
      {"srgb", {"true", MET_IF(first(p).texture.labels().srgb == r.srgb)}},
      {"linear", {"true", MET_IF(first(p).texture.labels().srgb == r.srgb)}},
      {"layer", {"diffuse", MET_IF(p.assembly.layer == r.layer)}},
      {"exposure", {"-1", MET_IF(false)}},
      {"alpha", {"straight opacity data premultiplied ignore", MET_IF(p.assembly.alpha == r.alpha)}},
      {"premultiply", {"true", MET_IF(p.assembly.alpha == AlphaMode::Premultiplied || codec_of(p).premultiplied)}},
      {"alpha-cutoff", {"0.3", MET_IF(is_opaque(s) || !makes_levels(p))}},
      {"split-alpha", {"file below", MET_IF(r.split_alpha == AlphaSplit::File && p.outputs.size() == 2)}},
      {"normal", {"rgb rg dxtnm rrrg pair", MET_IF(first(p).preparation.normal == r.normal)}},
      {"normal-z", {"cheap", MET_IF(false)}},
      {"flip-green", {"true", MET_IF(false)}},
      {"from-height", {"2", MET_IF(false)}},
      {"swizzle", {"bgra rrr1 g", MET_IF(false)}},
      {"channel", {"a=mask b=0.5 r=mask:g:invert", MET_IF(false)}},
      {"roughness-from", {"mask", MET_IF(false)}},
      {"roughness-channel", {"b", MET_IF(!makes_levels(p))}},
      {"cube", {"true", MET_IF(shape_of(p).faces == 6)}},
      {"array", {"true", MET_IF(p.assembly.shape.is_array)}},
      {"volume", {"true", MET_IF(shape_of(p).depth > 1 || s.facts.inputs.size() == 1)}},
      {"mip-chain", {"true", MET_IF(s.facts.inputs.size() == 1 || shape_of(p).surfaces_in_level(0) > 1)}},
      {"prefilter", {"ggx lambert", MET_IF(false)}},
      {"mipmaps", {"true", MET_IF(r.levels || r.prefilter || shape_of(p).levels == shape_of(p).full_chain())}},
      {"levels", {"1 2 3", MET_IF(!r.levels || shape_of(p).levels == std::min(*r.levels, shape_of(p).full_chain()))}},
      {"filter", {"kaiser lanczos", MET_IF(filters_nothing(p))}},
      {"wrap", {"repeat mirror,repeat", MET_IF(filters_nothing(p))}},
      {"resize", {"8x8 20x12 50% pot square-pot block", MET_IF(meets(*r.resize, p) || r.max_size.has_value())}},
      {"pad", {"32x32 pot block", MET_IF(meets(*r.pad, p))}},
      {"max-size", {"4 8 64", MET_IF(std::max(shape_of(p).extent.width, shape_of(p).extent.height) <= r.max_size)}},
      {"flip-y", {"true", MET_IF(p.assembly.bottom_up && !first(p).header->says_row_order)}},
      {"bottom-up", {"true", MET_IF(has_only_textures(s) || p.assembly.bottom_up)}},
      {"fallback",
       {"rgba8 bc3 uastc", MET_IF(!p.is_fallback || &codec_of(p) == r.fallback || codec_of(p).premultiplied)}},
      {"max-angle", {"170", MET_IF(false)}},
      {"min-psnr", {"1", MET_IF(false)}},
  };
  return rows;
}

class Generator {
 public:
  explicit Generator(uint32_t seed) : engine_(seed) {}

  int below(size_t count) { return static_cast<int>(engine_() % count); }

  Option option(const std::string& name) {
    const std::vector<std::string_view> values = split(option_rows().at(name).values, ' ');
    return {name, std::string(values[below(values.size())])};
  }

  Options options() {
    Options drawn = {option(below(3) == 0 ? "target" : "format")};
    for (const auto& row : option_rows()) {
      const bool is_common = row.first == "encoder" || row.first == "mipmaps";
      if (row.first != drawn.front().name && below(is_common ? 2 : 16) == 0) drawn.push_back(option(row.first));
    }
    std::shuffle(drawn.begin(), drawn.end(), engine_);
    return drawn;
  }

  Image image(Extent extent) {
    const int kind = below(5);
    if (kind == 0) return draw(extent, [](int x, int y) { return Rgba{120 + x % 16, 120 + y % 16, 254, 255}; });
    if (kind == 1)
      return draw(extent, [&](int x, int /*y*/) { return x % 3 == 0 ? Rgba{} : Rgba{below(256), 9, 99, 255}; });
    // One draw to a statement, since compilers evaluate arguments in different orders.
    const int channels = 1 + below(4);
    const auto type = static_cast<SampleType>(below(5) / 2);
    return noise(extent, channels, type, engine_());
  }

  /// A file that was baked under random options, and may carry metadata.
  Input texture(Extent extent) {
    while (true) {
      try {
        Options chosen = {option("format"), option("encoder"), {"quality", "1"}};
        for (const char* name : {"mipmaps", "flip-y", "premultiply", "linear", "cube", "array", "volume", "dx10"}) {
          if (below(4) == 0) chosen.push_back(option(name));
        }
        const Recipe recipe = recipe_from(chosen);
        Baker baker({std::vector<Input>(recipe.cube ? 6 : recipe.volume ? 3 : 1, image(extent))}, all_headers());
        const Baked baked = baker.bake(baker.plan(recipe));
        const Texture& plain = baked.textures.front();
        const Texture annotated = plain.relabelled({plain.codec(), plain.shape(), plain.labels(), metadata()});
        const std::vector<uint8_t> file = write_output(annotated, first(baked.plan));
        if (recognise_header(file) != nullptr) return read_input(file);
      } catch (const Error&) {
        continue;
      }
    }
  }

  Inputs inputs(const Recipe& recipe) {
    constexpr std::array kExtents = {Extent{16, 16}, Extent{16, 16}, Extent{32, 16}, Extent{13, 7}, Extent{1, 1}};
    const Extent extent = kExtents[below(kExtents.size())];
    const auto input = [&] { return below(3) == 0 ? texture(extent) : Input(image(extent)); };
    Inputs drawn = {.named = {{"mask", input()}}};
    const int count = recipe.normal == NormalLayout::Pair ? 2 : recipe.cube ? 6 : 3;
    const bool has_several = takes_several_inputs(recipe) && below(3) != 0;
    drawn.images.assign(has_several ? count : 1, input());
    if (below(2) == 0) drawn.images.back() = input();
    return drawn;
  }

 private:
  Metadata metadata() {
    if (below(3) != 0) return {};
    return {
        .swizzle = below(2) == 0 ? std::optional(Picks{Pick::Green, Pick::Red, Pick::Red, Pick::Green}) : std::nullopt,
        .right_to_left = below(2) == 0,
        .primaries = 4,
        .entries = {{"", "author", "someone"}}};
  }

  std::mt19937 engine_;
};

/// The names that some headers have for only one of two codecs with the same blocks.
bool is_read_as(const Codec& written, const Codec& read) {
  return &written == &read || read.cutout_variant == written.name || read.premultiplied_variant == written.name ||
         (written.name == "etc1" && read.name == "etc2");
}

void check_file_is_as_planned(const Texture& texture, const Output& output) {
  const std::vector<uint8_t> file = write_output(texture, output);
  if (output.zstd_level == 0 && !texture.codec().whole_texture) REQUIRE(file.size() == output.file_bytes);
  if (output.header->container == "raw") return;
  REQUIRE(recognise_header(file) == output.header);
  const Texture read = read_texture(file);
  const TextureInfo& planned = output.texture;
  CAPTURE(planned.codec().name, read.codec().name);
  REQUIRE(is_read_as(planned.codec(), read.codec()));
  REQUIRE(read.shape() == planned.shape());
  REQUIRE(read.labels().srgb == planned.labels().srgb);
  REQUIRE(read.labels().premultiplied == planned.labels().premultiplied);
  REQUIRE(read.labels().bottom_up == planned.labels().bottom_up);
  REQUIRE(read.metadata() == planned.metadata());
}

bool is_warned_of(const Option& option, const Plan& plan) {
  return std::any_of(plan.warnings.begin(), plan.warnings.end(), [&](const Diagnostic& warning) {
    return warning.code == Code::OptionUnused && warning.cause.options().front().name == option.name;
  });
}

/// Empty for a refusal.
std::optional<Plan> plan_of(Baker& baker, const Recipe& recipe) try {
  return baker.plan(recipe);
} catch (const Error&) {
  return std::nullopt;
}

std::string text_of(const Options& options) {
  std::string text;
  for (const Option& option : options) text += as_key(option) + ", ";
  return text;
}

TEST_CASE("A plan bakes, its files are as it says, and it uses or names each option") {
  REQUIRE(option_rows().size() == recipe_options().size());
  std::set<std::string> effective;
  int copies = 0;
  for (uint32_t seed = 0, accepted = 0; accepted < 2000; ++seed) {
    Generator generator(seed);
    const Options options = generator.options();
    const Recipe recipe = recipe_from(options);
    const Inputs inputs = generator.inputs(recipe);
    Baker baker(inputs, all_headers());
    const std::optional<Plan> plan = plan_of(baker, recipe);
    if (!plan) continue;
    ++accepted;
    copies += is_copy(*plan) ? 1 : 0;
    CAPTURE(seed, text_of(options));
    const Baked baked = baker.bake(*plan, {.measure = true});
    for (size_t i = 0; i < baked.textures.size(); ++i)
      check_file_is_as_planned(baked.textures[i], baked.plan.outputs[i]);

    const Source source = assemble(inputs, recipe, all_headers());
    for (const Option& option : options) {
      Options others = options;
      std::erase(others, option);
      const std::optional<Plan> without = plan_of(baker, recipe_from(others));
      CAPTURE(option.name);
      if (without && fingerprint(*without) == fingerprint(*plan)) {
        CHECK((is_warned_of(option, *plan) || option_rows().at(option.name).is_met(recipe, *plan, source)));
      } else {
        effective.insert(option.name);
      }
    }
  }
  CHECK(copies > 50);
  // A rule that is met changes nothing, and the rarest options need several others.
  CHECK(effective.size() >= option_rows().size() - 5);
}

TEST_CASE("One call bakes a file for a platform") {
  const std::vector<uint8_t> png = write_png(noise({16, 16}, 4, SampleType::U8, 1));
  const BakedFiles android = bake_files(png, recipe_from({{"target", "android"}, {"mipmaps", "true"}}));
  const Texture texture = read_texture(android.files.at(0));
  CHECK(texture.codec().name == "astc-4x4");
  CHECK(texture.shape().levels == 5);
  CHECK(texture.labels().srgb);
  CHECK(bake_files(png, {.target = &target_named("android-legacy")}).files.size() == 2);
  CHECK_THROWS_AS(bake_files(png, recipe_from({{"format", "dds"}, {"min-psnr", "90"}})), Error);
  CHECK_THROWS_AS(recipe_from({{"mipmap", "true"}}), UsageError);
}

}  // namespace
}  // namespace texbake::test
