// Lists what may be changed about a texture, as options, and lets the planner say which of those are allowed.

#include "fit/alternatives.h"

#include <fmt/core.h>

#include <algorithm>

#include "plan/codec_choice.h"
#include "texbake/options.h"

namespace texbake {
namespace {

using Options = std::vector<Option>;

constexpr int kMostHalvings = 4, kShortestLongSide = 8;

Options joined(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The first is no change.
std::vector<Options> size_changes(const Recipe& recipe, const Plan& base) {
  const bool needs_rounding = recipe.target != nullptr && recipe.target->size_limit == SizeLimit::MultiplesOfFour &&
                              !recipe.resize && !recipe.pad;
  const Options rounding = needs_rounding ? Options{{"resize", "block"}} : Options();
  std::vector<Options> sizes(1);
  if (needs_rounding && base.is_fallback) sizes.push_back(rounding);
  const Extent extent = base.outputs.front().texture.shape().extent;
  for (int halvings = 1; halvings <= kMostHalvings; ++halvings) {
    const int side = std::max(extent.width, extent.height) >> halvings;
    if (side < kShortestLongSide) break;
    Options& size = sizes.emplace_back(joined(rounding, {{"max-size", std::to_string(side)}}));
    // That gives the picture which the mipmap would have shown, and keeps more than the usual filter for resizing.
    if (!recipe.filter && !base.assembly.unfolds_texture) size.push_back({"filter", "box"});
  }
  return sizes;
}

/// A device that reads one footprint of ASTC reads them all. No other family is offered but the target's own for a low
/// budget.
std::vector<Choice> codec_changes(const Recipe& recipe, const Output& base) {
  std::vector<Choice> codecs(1);
  if (recipe.target != nullptr && recipe.budget != Budget::Low && !names_codec(recipe) && !recipe.bits_per_pixel) {
    codecs.push_back({.options = {{"budget", "low"}}});
    if (base.header->variant == kDx10 && base.texture.labels().srgb) codecs.back().options.push_back({"dx10", "true"});
  }
  const Family family = base.texture.codec().family;
  if (family != Family::Astc && family != Family::Pvrtc) return codecs;
  Choice common;
  if (recipe.budget) common.dropped.emplace_back("budget");
  if (recipe.bits_per_pixel) common.dropped.emplace_back("bits-per-pixel");
  if (recipe.block_width) common.dropped.emplace_back("block-width");
  if (recipe.block_height) common.dropped.emplace_back("block-height");
  // Once a codec is named, the target no longer chooses the layout.
  if (base.preparation.normal && !recipe.normal)
    common.options.push_back({"normal", std::string(info_of(*base.preparation.normal).name)});
  for (const Codec* member : all_codecs()) {
    if (member->family == family)
      codecs.push_back({common.dropped, joined({{"encoder", member->name}}, common.options)});
  }
  return codecs;
}

std::vector<float> other_prices_of_a_bit(const Output& output) {
  const Codec& codec = output.texture.codec();
  if (!codec.has_rdo || output.copies_blocks) return {};
  if (codec.default_rdo > 0) return {codec.default_rdo / 3, codec.default_rdo * 3, codec.default_rdo * 9};
  return {0.25f, 1, 4};
}

bool is_read_alike(const Plan& a, const Plan& b) {
  const Output& x = a.outputs.front();
  const Output& y = b.outputs.front();
  return a.outputs.size() == b.outputs.size() && x.texture.labels().srgb == y.texture.labels().srgb &&
         x.texture.labels().hdr == y.texture.labels().hdr && x.preparation.normal == y.preparation.normal &&
         x.preparation.premultiplied == y.preparation.premultiplied;
}

bool is_same_bake(const Output& a, const Output& b) {
  return &a.texture.codec() == &b.texture.codec() && a.texture.shape() == b.texture.shape() &&
         a.encoding.rdo == b.encoding.rdo;
}

class Lister {
 public:
  Lister(const Recipe& recipe, const Facts& facts, Headers headers)
      : recipe_(recipe), facts_(facts), headers_(headers), found_{{{}, make_plan(recipe, facts, headers)}} {}

  std::vector<Alternative> list(bool varies_rdo) {
    // Whoever names an uncompressed codec wants the pixels as they are.
    if (recipe_.codec != nullptr && !recipe_.codec->is_compressed()) return std::move(found_);
    const std::vector<Choice> codecs = codec_changes(recipe_, found_.front().plan.outputs.front());
    for (const Options& size : size_changes(recipe_, found_.front().plan)) {
      for (const Choice& codec : codecs) add({codec.dropped, joined(codec.options, size)});
    }
    const size_t plain_count = varies_rdo ? found_.size() : 0;
    for (size_t i = 0; i < plain_count; ++i) {
      for (const float price : other_prices_of_a_bit(found_[i].plan.outputs.front()))
        add({found_[i].choice.dropped, joined(found_[i].choice.options, {{"rdo", fmt::format("{}", price)}})});
    }
    return std::move(found_);
  }

 private:
  void add(Choice choice) try {
    Recipe recipe = recipe_;
    if (!choice.dropped.empty()) {
      recipe.budget.reset();
      recipe.bits_per_pixel.reset();
      recipe.block_width = recipe.block_height = std::nullopt;
    }
    for (const Option& option : choice.options) set_option(recipe, option);
    check_recipe(recipe, headers_);
    Plan plan = make_plan(recipe, facts_, headers_);
    const auto is_repeat = [&](const Alternative& earlier) {
      return is_same_bake(earlier.plan.outputs.front(), plan.outputs.front()) && earlier.plan.fallbacks.empty();
    };
    if (is_read_alike(plan, found_.front().plan) && std::none_of(found_.begin(), found_.end(), is_repeat))
      found_.push_back({std::move(choice), std::move(plan)});
  } catch (const Error&) {
    return;  // The target does not allow it.
  }

  const Recipe& recipe_;
  const Facts& facts_;
  Headers headers_;
  std::vector<Alternative> found_;
};

}  // namespace

std::vector<Alternative> alternatives_to(const Recipe& recipe, const Facts& facts, Headers headers, bool varies_rdo) {
  return Lister(recipe, facts, headers).list(varies_rdo);
}

}  // namespace texbake
