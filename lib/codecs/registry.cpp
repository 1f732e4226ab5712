#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>

#include "codecs/families.h"
#include "texbake/error.h"
#include "texbake/text.h"

namespace texbake {
namespace {

struct FamilyRow {
  Family family;
  std::vector<Codec> (*codecs)();
  /// Null for a family without rate-distortion encoding, or one that sees to that itself.
  rdo::PartsOf parts = nullptr;
  /// For float images.
  rdo::PartsOf hdr_parts = nullptr;
};

constexpr std::array kFamilies = {
    FamilyRow{Family::S3tc, s3tc_codecs, rdo::s3tc_parts},
    FamilyRow{Family::Etc, etc_codecs, rdo::etc_parts},
    FamilyRow{Family::Bptc, bptc_codecs, rdo::bc7_parts, rdo::bc6h_parts},
    FamilyRow{Family::Astc, astc_codecs, rdo::astc_parts, rdo::hdr_astc_parts},
    FamilyRow{Family::Pvrtc, pvrtc_codecs},
    FamilyRow{Family::Basis, basis_codecs},
    FamilyRow{Family::Plain, plain_codecs},
};

/// A deque, so that registering a codec moves none of the others.
std::deque<Codec>& registry() {
  static std::deque<Codec> codecs = [] {
    std::deque<Codec> built_in;
    for (const FamilyRow& row : kFamilies) {
      for (Codec& codec : row.parts != nullptr ? rdo::with_rdo(row.codecs(), row.parts, row.hdr_parts) : row.codecs())
        built_in.emplace_back(std::move(codec)).family = row.family;
    }
    return built_in;
  }();
  return codecs;
}

std::vector<std::string> names_of(const Codec& codec) {
  std::vector<std::string> names = codec.aliases;
  names.insert(names.begin(), codec.name);
  return names;
}

}  // namespace

Extent Codec::block_grid(Extent extent) const {
  return {std::max(min_blocks, (extent.width + block.width - 1) / block.width),
          std::max(min_blocks, (extent.height + block.height - 1) / block.height)};
}

std::vector<const Codec*> all_codecs() {
  std::vector<const Codec*> codecs;
  for (const Codec& codec : registry()) codecs.push_back(&codec);
  return codecs;
}

const Codec* find_codec(std::string_view name) {
  const std::string lower = to_lower(name);
  for (const Codec& codec : registry()) {
    if (codec.name == lower || std::count(codec.aliases.begin(), codec.aliases.end(), lower) > 0) return &codec;
  }
  return nullptr;
}

const Codec& codec_named(std::string_view name) {
  if (const Codec* codec = find_codec(name)) return *codec;
  std::vector<std::string> known;
  for (const Codec& codec : registry()) {
    for (std::string& known_name : names_of(codec)) known.push_back(std::move(known_name));
  }
  throw_unknown_name("codec", name, known);
}

const Codec& register_codec(Codec codec) {
  for (const std::string& name : names_of(codec)) {
    if (name.empty() || name != to_lower(name) || find_codec(name) != nullptr) {
      throw UsageError(fmt::format("cannot register a codec as '{}'; choose an unused lower-case name", name));
    }
  }
  if (!codec.encode || !codec.decode || codec.block_bytes < 1 || codec.block.width < 1 || codec.block.height < 1) {
    throw UsageError(fmt::format("the codec {} needs a block size, an encoder and a decoder", codec.name));
  }
  return registry().emplace_back(std::move(codec));
}

}  // namespace texbake
