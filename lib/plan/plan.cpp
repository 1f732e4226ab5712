// The planner: from a recipe, facts and the headers on offer to every output in full.

#include <algorithm>

#include "codecs/transcode.h"
#include "plan/checks.h"
#include "plan/codec_choice.h"
#include "plan/input_labels.h"
#include "plan/labels.h"
#include "plan/lighting.h"
#include "plan/memory.h"
#include "plan/sizes.h"
#include "plan/source_warnings.h"
#include "plan/unused_options.h"
#include "texbake/error.h"
#include "texbake/normals.h"
#include "texbake/targets.h"

namespace texbake {
namespace {

PixelFacts suggested_by_headers(const Facts& facts, const Assembly& assembly) {
  PixelFacts pixels;
  for (const InputFacts& input : facts.inputs) {
    pixels.type = std::max(pixels.type, input.type);
    if (!input.has_alpha || assembly.alpha == AlphaMode::Ignore) continue;
    const bool has_one_bit = input.texture && input.texture->codec().one_bit_alpha;
    pixels.transparency = std::max(pixels.transparency, has_one_bit ? Transparency::Cutout : Transparency::Smooth);
  }
  return pixels;
}

Content content_of(const Recipe& recipe, const Facts& facts, const Assembly& assembly) {
  const PixelFacts pixels = facts.pixels ? *facts.pixels : suggested_by_headers(facts, assembly);
  const bool applies_swizzle = std::any_of(assembly.inputs.begin(), assembly.inputs.end(),
                                           [](const Intake& intake) { return intake.applies_swizzle; });
  return {.role = assembly.role,
          .alpha = assembly.alpha,
          .pixels = pixels,
          .is_hdr = pixels.type == SampleType::F32 && !recipe.exposure && assembly.role != Role::Normal,
          .has_new_channels = recipe.swizzle || fills_channels(recipe) || applies_swizzle};
}

/// Above this share of blocks with wrong hues, ETC1S gives way to a UASTC fallback. Set by eye on 43 colour textures:
/// those above 4% showed stepped colour edges at their own size, and those below 2.2% did not.
constexpr double kMostMiscolored = 0.03;

class Planner {
 public:
  Planner(const Recipe& recipe, const Facts& facts, Headers headers)
      : recipe_(recipe),
        facts_(facts),
        all_headers_(headers),
        assembly_(plan_assembly(recipe, facts, headers)),
        headers_(recipe, headers),
        content_(content_of(recipe, facts, assembly_)),
        original_(assembly_.unfolds_texture ? &facts.inputs.front() : nullptr) {}

  Plan plan() const {
    std::vector<const Codec*> codecs = codecs_to_try(recipe_);
    if (codecs.empty()) codecs = {&chosen_codec()};
    std::vector<Plan> plans;
    for (const Codec* codec : codecs) {
      if (std::optional<Plan> plan = plan_unless_fallback_must(*codec)) plans.push_back(std::move(*plan));
    }
    if (recipe_.fallback != nullptr) add_fallback(plans);
    plans.front().fallbacks.assign(plans.begin() + 1, plans.end());
    return std::move(plans.front());
  }

  bool copies_whatever_the_pixels() const {
    const bool depends_on_pixels = (recipe_.target != nullptr && !names_codec(recipe_)) ||
                                   !codecs_to_try(recipe_).empty() || recipe_.fallback != nullptr;
    if (original_ == nullptr || depends_on_pixels || !leaves_pixels_alone()) return false;
    const Codec& codec = chosen_codec();
    return has_blocks_of(codec) && plan_with(codec).outputs.front().copies_blocks;
  }

 private:
  bool is_opaque() const { return content_.pixels.transparency == Transparency::Opaque; }
  const Codec& chosen_codec() const { return choose_codec(recipe_, content_, facts_.inputs, headers_); }

  /// Empty if the codec breaks a size rule, and there is a fallback to try.
  std::optional<Plan> plan_unless_fallback_must(const Codec& codec) const {
    try {
      return plan_with(codec);
    } catch (const Error& error) {
      if (recipe_.fallback == nullptr || error.diagnostic().code != Code::SizeRule) throw;
      return std::nullopt;
    }
  }

  void add_fallback(std::vector<Plan>& plans) const {
    if (!plans.empty()) {
      Plan& last = plans.back();
      const Output& output = last.outputs.front();
      const Codec& codec = output.texture.codec();
      if (&codec == recipe_.fallback || output.copies_blocks) return;
      if (codec.whole_texture && recipe_.fallback->family == Family::Basis) last.max_miscolored = kMostMiscolored;
      if (!last.min_psnr && !last.max_angle && !last.max_miscolored) return;
    }
    // What is asked of the chosen codec alone is no reason to refuse its stand-in.
    Recipe recipe = recipe_;
    if (!recipe.fallback->has_rdo) recipe.rdo.reset();
    Plan& fallback = plans.emplace_back(Planner(recipe, facts_, all_headers_).plan_with(*recipe.fallback));
    fallback.is_fallback = true;
  }

  Plan plan_with(const Codec& codec) const {
    check_codec(codec, recipe_);
    if (recipe_.prefilter) check_is_sky(assembly_, content_.pixels.transparency, Option{"prefilter"});
    Plan plan = {.assembly = assembly_, .min_psnr = recipe_.min_psnr, .max_angle = recipe_.max_angle};
    plan.warnings = warnings_of_readers(facts_);
    if (!recipe_.role && content_.pixels.looks_like_normal_map) plan.warnings.push_back(normal_map_as_color());
    const bool target_splits = recipe_.target != nullptr && recipe_.target->splits_alpha && !recipe_.split_alpha &&
                               !codec.has_alpha() && assembly_.role != Role::Normal && !is_opaque();
    if (target_splits || recipe_.split_alpha == AlphaSplit::File) {
      std::vector<Diagnostic> said_already;
      plan.outputs.push_back(output_for(codec, AlphaPart::ColorOnly, plan.warnings));
      plan.outputs.push_back(output_for(codec, AlphaPart::AlphaOnly, said_already));
    } else if (recipe_.split_alpha == AlphaSplit::Below) {
      plan.outputs.push_back(output_for(codec, AlphaPart::Below, plan.warnings));
    } else {
      plan.outputs.push_back(
          output_for(variant_with_alpha(codec, recipe_, content_), AlphaPart::Together, plan.warnings));
    }
    for (Diagnostic& warning : unused_options(recipe_, plan.outputs.front(), content_.pixels))
      plan.warnings.push_back(std::move(warning));
    plan.peak_memory = peak_memory_of(plan, facts_);
    return plan;
  }

  Output output_for(const Codec& chosen, AlphaPart part, std::vector<Diagnostic>& warnings) const {
    Preparation steps = {.role = assembly_.role, .alpha_part = part};
    plan_geometry(chosen, steps);
    plan_values(chosen, steps);
    const Codec& codec = steps.premultiplied && !chosen.premultiplied_variant.empty()
                             ? codec_named(chosen.premultiplied_variant)
                             : chosen;
    TextureInfo::byte_size(codec, steps.shape);  // It refuses sizes that the codec or our limits forbid.
    check_size_rules(steps.shape, recipe_, codec);
    const Header& header = headers_.choose(codec, steps.shape, facts_.inputs);
    const bool copies = can_copy(codec, header, steps);
    warn_of_transcoder_limits(codec, steps.shape, warnings);
    const Labels labels = labels_for(codec, header, steps, copies, warnings);
    // Under an sRGB label the GPU decodes before it blends, so the product must be taken in linear light.
    steps.multiplies_in_linear_light = steps.premultiplied && (labels.srgb || labels.hdr);
    steps.flips_rows = labels.bottom_up != assembly_.bottom_up;
    if (steps.hdr && !copies && assembly_.role != Role::Normal) warn_of_floats(steps.float_range, codec, warnings);

    Metadata metadata = inherited_metadata(facts_, assembly_, copies);
    if (part == AlphaPart::AlphaOnly && !recipe_.split_alpha) metadata.entries = {automatic_alpha_mark()};
    const bool keeps_codec = original_ != nullptr && &original_->texture->codec() == &codec;
    if (!keeps_codec && !copies) metadata.swizzle.reset();
    if (!keeps_codec) metadata.basis_channels.clear();
    const TextureInfo texture = as_stored({codec, steps.shape, labels, metadata}, header, keeps_codec, warnings);
    const ChannelWeights weights = weights_for(codec, steps);
    return {.suffix = part == AlphaPart::AlphaOnly ? kAlphaFileSuffix : "",
            .header = &header,
            .texture = texture,
            .zstd_level = zstd_level_for(codec, header),
            .copies_blocks = copies,
            .preparation = copies ? copying(steps) : steps,
            .encoding = copies ? EncodeSettings() : encoding_for(texture, steps, weights),
            .scored_channels = scored_channels(texture, steps, weights),
            .is_scored_as_seen = !copies && is_scored_as_seen(texture, steps),
            .file_bytes = header.file_bytes(texture)};
  }

  // Sizes and levels.

  /// The level of a texture that has this very size, which then needs no filtering.
  std::optional<int> level_of_size(const Sizes& sizes) const {
    for (int level = 0; level < assembly_.shape.levels && sizes.picture == sizes.padded; ++level) {
      if (assembly_.shape.level_extent(level) == sizes.picture) return level;
    }
    return std::nullopt;
  }

  int wanted_levels(int first_level) const {
    if (recipe_.levels) return *recipe_.levels;
    if (recipe_.mipmaps == true) return kAllLevels;
    if (recipe_.supplied_levels) return assembly_.shape.levels;
    if (recipe_.mipmaps == false || facts_.inputs.empty()) return 1;
    int fewest = kAllLevels;
    for (const InputFacts& input : facts_.inputs) {
      const Shape shape = input.texture ? input.texture->shape() : Shape();
      if (shape.levels == 1 || shape.levels < shape.full_chain()) fewest = std::min(fewest, shape.levels - first_level);
    }
    return fewest;
  }

  void plan_geometry(const Codec& codec, Preparation& steps) const {
    const Sizes sizes = sizes_for(assembly_.shape.extent, with_lighting_size(recipe_), codec);
    const std::optional<int> level = level_of_size(sizes);
    steps.picture = sizes.picture;
    steps.first_level = level.value_or(0);
    steps.shape = assembly_.shape;
    steps.shape.extent = sizes.padded;
    if (steps.alpha_part == AlphaPart::Below) steps.shape.extent.height *= 2;
    steps.shape.levels = std::min(wanted_levels(steps.first_level), steps.shape.full_chain());
    if (recipe_.prefilter) plan_prefilter(recipe_, steps);
    if (level) steps.supplied_levels = std::min(assembly_.shape.levels - *level, steps.shape.levels);

    const bool resizes = !level && sizes.picture != assembly_.shape.extent;
    const bool is_float = content_.pixels.type == SampleType::F32;
    if (resizes) steps.resize_filter = recipe_.filter.value_or(is_float ? kHdrResizeFilter : kResizeFilter);
    if (makes_levels(steps) && !steps.prefilter) steps.mipmap_filter = recipe_.filter.value_or(kMipmapFilter);
    if (!level || makes_levels(steps) || assembly_.alpha == AlphaMode::Opacity)
      steps.wrap = recipe_.wrap.value_or(Wraps());
  }

  static bool makes_levels(const Preparation& steps) { return steps.shape.levels > steps.supplied_levels; }

  // What the samples become.

  bool keeps_hdr(const Codec& codec) const {
    if (codec.is_float() || !content_.is_hdr) return codec.is_float();
    if (codec.detect_hdr && recipe_.srgb != true) return true;
    throw Error(
        Code::CodecCannotHold,
        phrase("{} cannot hold HDR", codec.detect_hdr ? phrase("{} with {}", codec.name, Option{"srgb"}) : codec.name),
        phrase("use {}, rgba16f or ASTC, or add {} to scale and clip it", Option{"encoder", "bc6h"},
               Option{"exposure", "STOPS"}));
  }

  void plan_values(const Codec& codec, Preparation& steps) const {
    steps.hdr = keeps_hdr(codec);
    steps.samples = steps.hdr ? SampleType::F32 : codec.input;
    steps.float_range = content_.pixels.float_range;
    if (content_.pixels.type == SampleType::F32 && steps.role != Role::Normal)
      steps.exposure = recipe_.exposure.value_or(0);
    plan_alpha(codec, steps);
    if (steps.role == Role::Normal) plan_normals(codec, steps);
    if (recipe_.roughness_from) plan_roughness(codec, steps);
  }

  void plan_alpha(const Codec& codec, Preparation& steps) const {
    steps.alpha = is_opaque() ? AlphaMode::Ignore : assembly_.alpha;
    steps.is_known_opaque = is_opaque() && assembly_.alpha != AlphaMode::Ignore;
    // An opaque EXR image is not worth the label.
    const bool was_premultiplied =
        assembly_.alpha == AlphaMode::Premultiplied && (!is_opaque() || recipe_.alpha || original_ != nullptr);
    steps.premultiplied = recipe_.premultiply || codec.premultiplied || was_premultiplied;
    if (is_opaque()) return;
    const bool cuts_holes = codec.one_bit_alpha && steps.alpha_part == AlphaPart::Together;
    if (cuts_holes) steps.hole_cutoff = recipe_.alpha_cutoff.value_or(kDefaultCutoff);
    if (makes_levels(steps) && !steps.hdr)
      steps.coverage_cutoff = cuts_holes ? steps.hole_cutoff : recipe_.alpha_cutoff;
    steps.bleeds = steps.alpha == AlphaMode::Opacity && !steps.premultiplied && !codec.one_bit_alpha;
  }

  void plan_normals(const Codec& codec, Preparation& steps) const {
    const NormalLayoutInfo& layout = info_of(layout_in(codec, recipe_));
    if (layout.uses_alpha() && !is_opaque()) {
      throw Error(
          Code::CodecCannotHold,
          phrase("{} needs alpha for itself, and this image has some", Option{"normal", std::string(layout.name)}),
          phrase("add {} to drop it", Option{"alpha", "ignore"}));
    }
    if (layout.layout != NormalLayout::Rgb) check_tangent_space(content_.pixels.stray_normals);
    steps.normal = layout.layout;
    steps.packs_normals = codec.channels != kRg;
    steps.normal_z = recipe_.normal_z.value_or(NormalZ::Exact);
    steps.flip_green = recipe_.flip_green;
  }

  void plan_roughness(const Codec& codec, Preparation& steps) const {
    const bool is_one_channel = content_.pixels.is_grey || codec.channels == kRed;
    const Pick channel = recipe_.roughness_channel.value_or(is_one_channel ? Pick::Red : Pick::Green);
    if (steps.hdr) {
      throw UsageError(Code::OptionsConflict, phrase("{} does not work with HDR", Option{"roughness-from"}),
                       "choose a codec without it");
    }
    if (channel == Pick::Alpha && is_opaque()) {
      throw Error(Code::OptionsConflict, "alpha is 1 everywhere or ignored, so it holds no roughness",
                  phrase("choose another {}", Option{"roughness-channel"}));
    }
    if (makes_levels(steps)) steps.roughness_channel = channel;
  }

  // Copying.

  bool has_blocks_of(const Codec& codec) const {
    const std::string& own = original_->texture->codec().name;
    return codec.name == own || codec.cutout_variant == own || codec.premultiplied_variant == own ||
           transcodes_to(codec);
  }

  bool transcodes_to(const Codec& codec) const {
    const TextureInfo& texture = *original_->texture;
    return find_lossless_target(texture.codec(), codec) != nullptr && (codec.has_alpha() || texture.labels().opaque);
  }

  /// Whether the options, apart from those for size, ask for nothing that the texture's blocks do not meet.
  bool leaves_pixels_alone() const {
    const bool changes_alpha = (recipe_.alpha == AlphaMode::Ignore && original_->has_alpha) ||
                               (recipe_.alpha == AlphaMode::Opacity && original_->has_alpha) ||
                               (recipe_.premultiply && assembly_.alpha != AlphaMode::Premultiplied);
    const bool changes_encoding =
        recipe_.rdo > 0 || (recipe_.punchthrough && heeds_punchthrough(original_->texture->codec()));
    return !changes_alpha && !changes_encoding && !recipe_.swizzle && !fills_channels(recipe_) &&
           !recipe_.roughness_from && !recipe_.prefilter && !recipe_.split_alpha && !recipe_.flip_y &&
           assembly_.role != Role::Normal && !(recipe_.exposure && original_->type == SampleType::F32);
  }

  bool can_copy(const Codec& codec, const Header& header, const Preparation& steps) const {
    if (original_ == nullptr || !leaves_pixels_alone() || steps.alpha_part != AlphaPart::Together) return false;
    const TextureInfo& texture = *original_->texture;
    Shape held = texture.shape();
    held.extent = held.level_extent(steps.first_level);
    held.levels = std::min(held.levels - steps.first_level, recipe_.filter ? 1 : steps.shape.levels);
    if ((&codec != &texture.codec() && !transcodes_to(codec)) || held != steps.shape || steps.picture != held.extent)
      return false;
    // Turning uncompressed pixels costs nothing. Blocks would lose quality, so they are copied, with a warning.
    const bool loses_orientation = (texture.labels().bottom_up && !header.says_row_order) ||
                                   (texture.metadata().right_to_left && !header.says_mirroring);
    return (!loses_orientation || codec.is_compressed()) &&
           (!changes_channels(texture) || header.says_swizzle_and_gamut) &&
           (!original_->uses_black_index || header.tells_black_from_holes);
  }

  static Preparation copying(const Preparation& steps) {
    return {.shape = steps.shape,
            .picture = steps.picture,
            .first_level = steps.first_level,
            .supplied_levels = steps.shape.levels};
  }

  // Labels and the encoder's settings.

  Labels labels_for(const Codec& codec, const Header& header, const Preparation& steps, bool copies,
                    std::vector<Diagnostic>& warnings) const {
    const auto says = [&](bool label) {
      return [label](const InputFacts& input) { return srgb_label_of(input) == label; };
    };
    const std::vector<InputFacts>& inputs = facts_.inputs;
    const bool is_color = steps.role == Role::Color && !steps.hdr && steps.alpha_part != AlphaPart::Below &&
                          steps.alpha_part != AlphaPart::AlphaOnly;
    const bool is_srgb = is_color && (inputs.empty() || !std::all_of(inputs.begin(), inputs.end(), says(false)));
    // Without an sRGB format for GPUs, the label is only kept, or stated for colour as a transfer function.
    const bool keeps_label = original_ != nullptr && &original_->texture->codec() == &codec && says(true)(*original_);
    // A texture in memory may yet go to a container that cannot state one.
    const bool states_transfer =
        !header.container.empty() && header.says_swizzle_and_gamut && !has_only_red_and_green(codec);
    const bool can_say_srgb = (codec.has_srgb || keeps_label || states_transfer) && header.says_srgb(codec);
    if (is_srgb && !can_say_srgb && !recipe_.srgb && std::any_of(inputs.begin(), inputs.end(), says(true)))
      warnings.push_back(srgb_lost(header, codec));
    const bool has_own_alpha = steps.normal && info_of(*steps.normal).uses_alpha();
    // Rows that the header cannot describe are turned upright, unless the user asks for them or they are copied.
    const bool stays_bottom_up = assembly_.bottom_up && (header.says_row_order || copies);
    return {.srgb = steps.alpha_part != AlphaPart::AlphaOnly && recipe_.srgb.value_or(is_srgb && can_say_srgb),
            .premultiplied = steps.premultiplied,
            .opaque = copies ? original_->texture->labels().opaque
                             : steps.alpha_part != AlphaPart::Together || (is_opaque() && !has_own_alpha),
            .bottom_up = recipe_.flip_y ? !assembly_.bottom_up : stays_bottom_up,
            .hdr = steps.hdr};
  }

  ChannelWeights weights_for(const Codec& codec, const Preparation& steps) const {
    // At a bit a pixel, what the eye misses must go first.
    const bool favours_luma = codec.family == Family::Basis && codec.whole_texture && steps.role == Role::Color;
    const ChannelWeights usual = favours_luma ? kPerceptualWeights : kLinearWeights;
    ChannelWeights weights = heeds_weights(codec, recipe_) ? recipe_.weights.value_or(usual) : kLinearWeights;
    if (!steps.normal) return weights;
    const ChannelWeights& of_layout = info_of(*steps.normal).weights;
    for (size_t c = 0; c < 4; ++c) weights[c] *= recipe_.channels[c] ? 1 : of_layout[c];
    return weights[0] + weights[1] + weights[2] > 0 ? weights : of_layout;
  }

  int zstd_level_for(const Codec& codec, const Header& header) const {
    if (codec.whole_texture) return 0;
    return recipe_.zstd_level.value_or(recipe_.target != nullptr && header.takes_zstd ? recipe_.target->zstd_level : 0);
  }

  float default_rdo(const Codec& codec) const {
    if (recipe_.target == nullptr || codec.family != Family::Basis || codec.whole_texture) return codec.default_rdo;
    return recipe_.target->rdo[static_cast<size_t>(recipe_.budget.value_or(Budget::High))];
  }

  EncodeSettings encoding_for(const TextureInfo& texture, const Preparation& steps,
                              const ChannelWeights& weights) const {
    const Codec& codec = texture.codec();
    // Premultiplied colour shows whatever its alpha is.
    const bool alpha_hides_color = !steps.premultiplied && !texture.labels().opaque;
    const bool shares_bits = codec.is_compressed() && codec.has_alpha() && !codec.one_bit_alpha && !steps.hdr;
    EncodeSettings settings = {.weights = weights,
                               .srgb = texture.labels().srgb,
                               .alpha_is_opacity = steps.alpha == AlphaMode::Opacity && alpha_hides_color,
                               .filler_yields = steps.alpha == AlphaMode::Straight && alpha_hides_color && shares_bits,
                               .dither = recipe_.dither && heeds_dither(codec),
                               .rdo = recipe_.rdo.value_or(default_rdo(codec))};
    if (settings.filler_yields) settings.filler_color = content_.pixels.filler_color;
    if (recipe_.quality && codec.family != Family::Plain) settings.quality = *recipe_.quality;
    if (recipe_.punchthrough && heeds_punchthrough(codec)) settings.punchthrough = *recipe_.punchthrough;
    return settings;
  }

  /// Those that the codec stores, less alpha if it is opaque, and for normals and data those without weight.
  static ChannelMask scored_channels(const TextureInfo& texture, const Preparation& steps,
                                     const ChannelWeights& weights) {
    ChannelMask channels = texture.codec().channels;
    if (texture.labels().opaque && channels != kAlpha) channels &= kRgb;
    ChannelMask read = 0;
    for (size_t c = 0; c < 4; ++c) read |= weights[c] > 0 ? 1U << c : 0;
    return steps.role != Role::Color && (channels & read) != 0 ? channels & read : channels;
  }

  /// Colour that a one-bit codec erases, or that is all there is, counts unless the user says that it is of no
  /// interest.
  bool is_scored_as_seen(const TextureInfo& texture, const Preparation& steps) const {
    if (steps.premultiplied || steps.hdr || texture.labels().opaque || texture.codec().channels != kRgba) return false;
    return steps.alpha == AlphaMode::Opacity ||
           (steps.alpha == AlphaMode::Straight && !steps.hole_cutoff && content_.pixels.highest_alpha > 0);
  }

  const Recipe& recipe_;
  const Facts& facts_;
  Headers all_headers_;
  Assembly assembly_;
  HeaderChoice headers_;
  Content content_;
  /// The only input, if that is a texture.
  const InputFacts* original_;
};

}  // namespace

Plan Plan::candidate(size_t index) const {
  if (index > 0) return fallbacks.at(index - 1);
  return {assembly, outputs, min_psnr, max_angle, max_miscolored, is_fallback, {}, peak_memory, warnings};
}

bool needs_pixels(const Recipe& recipe, const Facts& facts, Headers headers) {
  const bool is_one_texture = facts.inputs.size() == 1 && facts.inputs.front().texture;
  return !is_one_texture || !Planner(recipe, facts, headers).copies_whatever_the_pixels();
}

Plan make_plan(const Recipe& recipe, const Facts& facts, Headers headers) {
  return Planner(recipe, facts, headers).plan();
}

bool may_have_alpha_file(const Recipe& recipe) {
  return recipe.split_alpha ? recipe.split_alpha == AlphaSplit::File
                            : recipe.target != nullptr && recipe.target->splits_alpha;
}

}  // namespace texbake
