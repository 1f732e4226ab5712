#include "plan/header_choice.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "plan/input_labels.h"
#include "texbake/error.h"
#include "texbake/targets.h"

namespace texbake {
namespace {

using Candidates = std::vector<const Header*>;
using Test = std::function<bool(const Header&)>;

constexpr std::string_view kEitherPvr = "pvr", kLegacyPvr = "pvr2";

constexpr Header kInMemory = {.shapes = {.arrays_of_one = true},
                              .says_srgb = every_codec,
                              .says_premultiplied = every_codec,
                              .says_row_order = true,
                              .says_mirroring = true,
                              .says_swizzle_and_gamut = true,
                              .tells_black_from_holes = true,
                              .takes_keys = true,
                              .takes_zstd = true,
                              .file_bytes = [](const TextureInfo& texture) -> uint64_t { return texture.byte_size(); }};

Candidates headers_of(Headers all, std::string_view format) {
  Candidates found;
  for (const Header& header : all) {
    if (header.container == format || (format == kEitherPvr && header.extension == format)) found.push_back(&header);
  }
  if (!found.empty()) return found;
  std::vector<std::string> known;
  for (const Header& header : all) known.emplace_back(header.container);
  throw_unknown_name("format", format, known);
}

/// Narrows the candidates, unless that would leave none. Returns whether it did.
bool prefer(Candidates& candidates, const Test& test) {
  const auto fails = [&](const Header* header) { return !test(*header); };
  if (std::all_of(candidates.begin(), candidates.end(), fails)) return false;
  std::erase_if(candidates, fails);
  return true;
}

void require(Candidates& candidates, Headers all, const std::string& what, const Test& test) {
  if (prefer(candidates, test)) return;
  const Header& refuser = *candidates.back();
  std::vector<std::string_view> others;
  bool is_this_variant_only = false;
  for (const Header& other : all) {
    if (!test(other)) continue;
    is_this_variant_only = is_this_variant_only || other.container == refuser.container;
    if (other.container != refuser.container && (others.empty() || others.back() != other.container))
      others.push_back(other.container);
  }
  const Phrase who =
      is_this_variant_only ? phrase("the {} header of {}", refuser.variant, refuser.container) : refuser.container;
  throw UsageError(Code::ContainerCannotHold, phrase("{} cannot hold {}", who, what),
                   phrase("change that, or choose one of these with {}: {}", Option{"format"},
                          fmt::to_string(fmt::join(others, ", "))));
}

void require_codec(Candidates& candidates, Headers all, const Codec& codec, bool srgb) {
  require(candidates, all, codec.name, [&](const Header& h) { return h.holds(codec); });
  if (!srgb) return;
  require(candidates, all, codec.name + " with an sRGB label",
          [&](const Header& h) { return h.holds(codec) && h.says_srgb(codec); });
}

void require_shape(Candidates& candidates, Headers all, const Codec& codec, const Shape& shape) {
  const auto require_if = [&](bool is_needed, const char* what, bool ShapeSupport::*support) {
    if (is_needed) require(candidates, all, what, [&](const Header& h) { return h.holds(codec) && h.shapes.*support; });
  };
  require_if(shape.levels > 1, "mipmaps", &ShapeSupport::levels);
  require_if(shape.faces > 1, "a cube map", &ShapeSupport::cubes);
  require_if(shape.layers > 1, "an array", &ShapeSupport::arrays);
  require_if(shape.depth > 1, "a volume", &ShapeSupport::volumes);
}

}  // namespace

std::string_view format_of(const Recipe& recipe) {
  if (recipe.format) return *recipe.format;
  return recipe.target != nullptr ? recipe.target->format : "";
}

HeaderChoice::HeaderChoice(const Recipe& recipe, Headers all) : recipe_(recipe), all_(all), allowed_{&kInMemory} {
  if (all.empty()) return;
  if (format_of(recipe).empty()) {
    throw UsageError(Code::BadUsage, "nothing says which container to write",
                     phrase("add {} or {}", Option{"format", "dds"}, Option{"target", "PLATFORM"}));
  }
  allowed_ = headers_of(all, format_of(recipe));
  // A target stands for a current engine, which wants its colour labelled.
  if (recipe.dx10 || recipe.target != nullptr) prefer(allowed_, [](const Header& h) { return h.variant == kDx10; });
  if (recipe.zstd_level > 0 && !first().takes_zstd) {
    throw UsageError(Code::ContainerCannotHold, phrase("{} needs KTX 2", Option{"zstd"}),
                     phrase("add {}, or name the output .ktx2", Option{"format", "ktx2"}));
  }
}

bool HeaderChoice::holds(const Codec& codec) const {
  return std::any_of(allowed_.begin(), allowed_.end(), [&](const Header* h) { return h->holds(codec); });
}

void HeaderChoice::check_holds(const Codec& codec) const {
  Candidates candidates = allowed_;
  require_codec(candidates, all_, codec, recipe_.srgb == true);
}

const Header& HeaderChoice::choose(const Codec& codec, const Shape& shape,
                                   const std::vector<InputFacts>& inputs) const {
  Candidates candidates = allowed_;
  require_codec(candidates, all_, codec, recipe_.srgb == true);
  require_shape(candidates, all_, codec, shape);
  if (shape.is_array) prefer(candidates, [](const Header& h) { return h.shapes.arrays; });
  if (!inputs.empty() && inputs.front().texture) {
    const InputFacts& input = inputs.front();
    const bool keeps_srgb = srgb_label_of(input) == true && recipe_.srgb != false && recipe_.role != Role::Data;
    if (keeps_srgb) prefer(candidates, [&](const Header& h) { return h.says_srgb(codec); });
    if (input.premultiplied) prefer(candidates, [&](const Header& h) { return h.says_premultiplied(codec); });
    prefer(candidates, [&](const Header& h) { return &h == input.header; });
  }
  // Old iOS loaders know only the legacy PVR header, and only PVRTC.
  if (codec.family != Family::Pvrtc) prefer(candidates, [](const Header& h) { return h.container != kLegacyPvr; });
  return *candidates.front();
}

void check_holds(Headers all, std::string_view container, const TextureInfo& texture) {
  Candidates candidates = headers_of(all, container);
  require_codec(candidates, all, texture.codec(), texture.labels().srgb);
  require_shape(candidates, all, texture.codec(), texture.shape());
}

std::string_view extension_for(const Recipe& recipe, Headers headers) {
  return HeaderChoice(recipe, headers).first().extension;
}

}  // namespace texbake
