// Between indices into codebooks and ETC1 blocks.

#include <map>

#include "codecs/etc/etc_word.h"
#include "codecs/etc1s/basislz.h"
#include "texbake/error.h"

namespace texbake::etc1s {
namespace {

using Word = std::array<uint8_t, 4>;

/// ETC1's two bits for each selector from dark to bright, and the reverse.
constexpr std::array kEtcSelectors = {3U, 2U, 0U, 1U}, kByBrightness = {2U, 3U, 1U, 0U};

/// A differential colour without a difference, and the same table for both halves.
constexpr Word word_of(const Endpoint& endpoint) {
  constexpr int kDifferential = 2;
  const auto top = [&](size_t c) { return static_cast<uint8_t>(endpoint.color[c] << 3); };
  return {top(0), top(1), top(2), static_cast<uint8_t>(endpoint.table << 5 | endpoint.table << 2 | kDifferential)};
}

constexpr Word word_of(Selectors selectors) {
  uint32_t bits = 0;
  for (int texel = 0; texel < 16; ++texel) {
    const unsigned code = kEtcSelectors[selectors >> 2 * texel & 3];
    bits |= ((code >> 1) << 16 | (code & 1)) << etc::transposed(texel);
  }
  return {static_cast<uint8_t>(bits >> 24), static_cast<uint8_t>(bits >> 16), static_cast<uint8_t>(bits >> 8),
          static_cast<uint8_t>(bits)};
}

Endpoint endpoint_of(const uint8_t* half) {
  const auto top = [&](size_t i, int shift) { return static_cast<uint8_t>(half[i] >> shift); };
  const Endpoint endpoint = {{top(0, 3), top(1, 3), top(2, 3)}, top(3, 5)};
  if (const Word word = word_of(endpoint); !std::equal(word.begin(), word.end(), half))
    throw Error(Code::CodecCannotHold, "a block's halves differ, so it is no ETC1S", "encode the texture again");
  return endpoint;
}

Selectors selectors_of(const uint8_t* half) {
  const etc::Word word(half);
  Selectors selectors = 0;
  for (int texel = 0; texel < 16; ++texel) selectors |= kByBrightness[word.color_selector(texel)] << 2 * texel;
  return selectors;
}

/// Numbers entries in the order in which they first appear, which keeps the steps between neighbours short.
template <class Entry>
uint16_t index_in(std::vector<Entry>& codebook, std::map<Entry, uint16_t>& known, Entry entry) {
  const auto [place, is_new] = known.try_emplace(entry, codebook.size());
  if (is_new) codebook.push_back(entry);
  if (codebook.size() > kMostEntries) {
    throw Error(Code::OverLimit, phrase("the blocks need a codebook of more than {} entries", kMostEntries),
                "encode the texture again");
  }
  return place->second;
}

}  // namespace

BlockWriter::BlockWriter(const Codebooks& codebooks) {
  for (const Endpoint& endpoint : codebooks.endpoints) endpoints_.push_back(word_of(endpoint));
  for (const Selectors selectors : codebooks.selectors) selectors_.push_back(word_of(selectors));
}

void BlockWriter::write(std::span<const Indices> run, size_t half, uint8_t* blocks) const {
  static constexpr std::array<Word, 2> kOpaque = {word_of(kWhite), word_of(kAllBrightest)};
  for (const Indices& indices : run) {
    if (half == 0) std::memcpy(blocks + kHalfBytes, kOpaque.data(), kHalfBytes);
    const std::array<Word, 2> words = {endpoints_[indices.endpoint], selectors_[indices.selectors]};
    std::memcpy(blocks + half * kHalfBytes, words.data(), kHalfBytes);
    blocks += kBlockBytes;
  }
}

IndexedTexture index_blocks(const Texture& texture) {
  IndexedTexture indexed;
  std::map<Endpoint, uint16_t> endpoints;
  std::map<Selectors, uint16_t> selectors;
  for (const SurfaceIndex& surface : surfaces_of(texture.shape())) {
    const Bytes blocks = texture.surface(surface);
    for (size_t half = 0; half < slices_per_surface(texture); ++half) {
      Slice slice = {texture.codec().block_grid(texture.shape().level_extent(surface.level))};
      for (size_t at = half * kHalfBytes; at < blocks.size(); at += kBlockBytes) {
        slice.blocks.push_back({index_in(indexed.codebooks.endpoints, endpoints, endpoint_of(&blocks[at])),
                                index_in(indexed.codebooks.selectors, selectors, selectors_of(&blocks[at]))});
      }
      indexed.slices.push_back(std::move(slice));
    }
  }
  return indexed;
}

}  // namespace texbake::etc1s
