#include "plan/labels.h"

#include <algorithm>

namespace texbake {
namespace {

Phrase name_of(const Header& header) {
  return header.variant.empty() ? header.container : phrase("the {} header of {}", header.variant, header.container);
}

Diagnostic lost(const Header& header, const Phrase& what, const Phrase& remedy) {
  return {Code::LabelLost, phrase("{} cannot say that the texture {}", name_of(header), what), remedy};
}

Phrase use_ktx2() { return phrase("use {}", Option{"format", "ktx2"}); }

Metadata stored_metadata(Metadata metadata, const Header& header, bool keeps_codec, std::vector<Diagnostic>& warnings) {
  if (!header.says_mirroring && (metadata.right_to_left || metadata.back_to_front)) {
    warnings.push_back(
        lost(header, metadata.right_to_left ? "is stored right to left" : "is stored back to front", use_ktx2()));
    metadata.right_to_left = metadata.back_to_front = false;
  }
  if (!header.says_swizzle_and_gamut) {
    if (metadata.primaries) warnings.push_back(lost(header, "has other primaries than sRGB's", use_ktx2()));
    if (metadata.transfer) warnings.push_back(lost(header, "has another transfer function than sRGB's", use_ktx2()));
    // The planner applies any swizzle that matters.
    metadata.swizzle.reset();
    metadata.primaries = metadata.transfer = std::nullopt;
  }
  std::string lost_keys;
  std::erase_if(metadata.entries, [&](const Metadata::Entry& entry) {
    const bool is_at_home = entry.container == header.container || header.container.empty();
    if (entry.container.empty() ? header.takes_keys : is_at_home && keeps_codec) return false;
    if (entry != automatic_alpha_mark()) lost_keys += (lost_keys.empty() ? "" : ", ") + entry.key;
    return true;
  });
  if (!lost_keys.empty()) {
    warnings.push_back({Code::LabelLost, phrase("this metadata is lost: {}", lost_keys),
                        "keep the container and the codec to keep it"});
  }
  return metadata;
}

}  // namespace

Metadata inherited_metadata(const Facts& facts, const Assembly& assembly, bool copies_blocks) {
  if (facts.inputs.empty() || !facts.inputs.front().texture) return {};
  Metadata metadata = facts.inputs.front().texture->metadata();
  if (copies_blocks) return metadata;
  metadata.basis_channels.clear();
  const Intake& intake = assembly.inputs.front();
  if (intake.applies_swizzle || !assembly.unfolds_texture) metadata.swizzle.reset();
  if (intake.flips_columns) metadata.right_to_left = false;
  if (assembly.shape.depth == 1) metadata.back_to_front = false;
  return metadata;
}

Metadata::Entry automatic_alpha_mark() { return {.key = "texbake.part", .value = std::string("alpha") + '\0'}; }

bool is_automatic_alpha_file(const TextureInfo& texture) {
  const std::vector<Metadata::Entry>& entries = texture.metadata().entries;
  return std::count(entries.begin(), entries.end(), automatic_alpha_mark()) > 0;
}

TextureInfo as_stored(const TextureInfo& meant, const Header& header, bool keeps_codec,
                      std::vector<Diagnostic>& warnings) {
  Labels labels = meant.labels();
  if (labels.premultiplied && !header.says_premultiplied(meant.codec())) {
    labels.premultiplied = false;
    const Phrase remedy = header.variant.empty() ? use_ktx2() : phrase("add {}", Option{"dx10", "true"});
    if (!labels.opaque) warnings.push_back(lost(header, "is premultiplied", phrase("tell its loader, or {}", remedy)));
  }
  if (labels.bottom_up && !header.says_row_order) {
    labels.bottom_up = false;
    warnings.push_back(lost(header, "is stored bottom row first",
                            phrase("tell its loader, or turn it by adding or leaving out {}", Option{"flip-y"})));
  }
  Shape shape = meant.shape();
  if (shape.layers == 1 && !header.shapes.arrays_of_one) shape.is_array = false;
  return {meant.codec(), shape, labels, stored_metadata(meant.metadata(), header, keeps_codec, warnings)};
}

Diagnostic srgb_lost(const Header& header, const Codec& codec) {
  return lost(header, phrase("is sRGB in {}", codec.name),
              phrase("tell its loader, or add {} if it is not", Option{"linear", "true"}));
}

}  // namespace texbake
