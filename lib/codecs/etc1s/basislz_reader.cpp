#include <fmt/core.h>

#include "codecs/etc1s/basislz.h"
#include "codecs/etc1s/huffman.h"
#include "texbake/error.h"

namespace texbake::etc1s {
namespace {

constexpr size_t kHeaderBytes = 20, kImageBytes = 20;
constexpr uint32_t kPredictedFrame = 2;

std::vector<Endpoint> read_endpoints(Bytes bytes, size_t count) {
  BitReader reader(bytes, "the endpoint codebook");
  const std::array<HuffmanDecoder, kColorTables> colors = {HuffmanDecoder(reader), HuffmanDecoder(reader),
                                                           HuffmanDecoder(reader)};
  const HuffmanDecoder tables(reader);
  const bool is_grey = reader.take(1) == 1;
  std::vector<Endpoint> endpoints(count);
  Endpoint last = kEndpointBeforeFirst;
  for (Endpoint& endpoint : endpoints) {
    last.table = (last.table + tables.take(reader)) % 8;
    for (size_t c = 0; c < 3; ++c) {
      uint8_t& value = last.color[c];
      value = is_grey && c > 0 ? last.color[0] : (value + colors[color_table_after(value)].take(reader)) % 32;
    }
    endpoint = last;
  }
  reader.check_not_overrun();
  return endpoints;
}

std::vector<Selectors> read_selectors(Bytes bytes, size_t count) {
  BitReader reader(bytes, "the selector codebook");
  if (reader.take(2) != 0) reader.refuse("has its reserved bits set");
  std::optional<HuffmanDecoder> changes;
  if (reader.take(1) == 0) changes.emplace(reader);
  std::vector<Selectors> selectors = {reader.take(32)};
  while (selectors.size() < count) {
    Selectors next = changes ? selectors.back() : reader.take(32);
    for (int row = 0; changes && row < 4; ++row) next ^= (changes->take(reader) & 0xFF) << 8 * row;
    selectors.push_back(next);
  }
  reader.check_not_overrun();
  return selectors;
}

/// What all slices share.
struct Shared {
  Codebooks codebooks;
  std::vector<HuffmanDecoder> tables;
  size_t history_slots = 0;
};

Shared read_shared(Bytes global, size_t image_count) {
  BitReader header(global, "the global data");
  const size_t endpoint_count = header.take(16);
  const size_t selector_count = header.take(16);
  const std::array<size_t, 4> sizes = {header.take(32), header.take(32), header.take(32), header.take(32)};
  const size_t start = kHeaderBytes + kImageBytes * image_count;
  if (start + sizes[0] + sizes[1] + sizes[2] + sizes[3] > global.size()) header.refuse("is shorter than its parts");
  if (endpoint_count == 0 || selector_count == 0) header.refuse("has an empty codebook");
  Shared shared = {{read_endpoints(global.subspan(start, sizes[0]), endpoint_count),
                    read_selectors(global.subspan(start + sizes[0], sizes[1]), selector_count)}};
  BitReader reader(global.subspan(start + sizes[0] + sizes[1], sizes[2]), "the section of code tables");
  while (shared.tables.size() < kSliceTables) shared.tables.emplace_back(reader);
  shared.history_slots = reader.take(kHistorySizeBits);
  reader.check_not_overrun();
  if (shared.history_slots == 0) reader.refuse("gives the selector history no size");
  return shared;
}

class SliceReader {
 public:
  SliceReader(const Shared& shared, Bytes bytes, std::string_view name, size_t columns)
      : shared_(shared),
        reader_(bytes, name),
        history_(shared.history_slots, shared.codebooks.selectors.size()),
        row_(columns),
        above_(columns),
        predictions_((columns + 1) / 2) {}

  std::span<const Indices> next_row() {
    std::swap(row_, above_);
    for (size_t x = 0; x < row_.size(); ++x) {
      uint8_t& pending = predictions_[x / 2];
      if (x % 2 == 0 && y_ % 2 == 0) pending = take_predictions();
      last_endpoint_ = take_endpoint(static_cast<Prediction>(pending >> (2 * (x % 2) + 4 * (y_ % 2)) & 3), x);
      row_[x] = {static_cast<uint16_t>(last_endpoint_), take_selectors()};
    }
    ++y_;
    reader_.check_not_overrun();
    return row_;
  }

 private:
  uint32_t take(SliceTable table) { return shared_.tables[table].take(reader_); }

  uint64_t take_count(int piece_bits) {
    uint64_t count = 0;
    for (int shift = 0; shift < 32; shift += piece_bits) {
      count |= uint64_t{reader_.take(piece_bits)} << shift;
      if (reader_.take(1) == 0) return count;
    }
    reader_.refuse("has a run without an end");
  }

  uint8_t take_predictions() {
    if (prediction_run_ == 0) {
      const uint32_t symbol = take(kPredictionTable);
      if (symbol > kRepeatPredictions) reader_.refuse("has an unknown prediction");
      if (symbol < kRepeatPredictions) last_predictions_ = symbol;
      prediction_run_ = symbol < kRepeatPredictions ? 1 : take_count(kPredictionRunPieceBits) + kShortestRun;
    }
    --prediction_run_;
    return last_predictions_;
  }

  size_t take_endpoint(Prediction prediction, size_t x) {
    if (prediction == kDelta) {
      const size_t count = shared_.codebooks.endpoints.size();
      const size_t delta = take(kDeltaTable);
      if (last_endpoint_ + delta >= 2 * count) reader_.refuse("names an endpoint that is not in the codebook");
      return last_endpoint_ + delta - (last_endpoint_ + delta >= count ? count : 0);
    }
    if ((x == 0 && prediction != kAbove) || (y_ == 0 && prediction != kLeft))
      reader_.refuse("predicts a block from outside the image");
    return prediction == kLeft ? last_endpoint_ : above_[prediction == kAbove ? x : x - 1].endpoint;
  }

  uint16_t take_selectors() {
    if (selector_run_ == 0) {
      const size_t count = shared_.codebooks.selectors.size();
      const size_t symbol = take(kSelectorTable);
      if (symbol < count) return history_[history_.add(symbol)];
      const size_t slot = symbol - count;
      if (slot > shared_.history_slots) reader_.refuse("names selectors that are not in the codebook");
      if (slot < shared_.history_slots) {
        history_.promote(slot);
        return history_[slot / 2];
      }
      const uint32_t length = take(kRunTable);
      selector_run_ = (length == kLongSelectorRun ? take_count(kSelectorRunPieceBits) : length) + kShortestRun;
    }
    --selector_run_;
    return history_[0];
  }

  const Shared& shared_;
  BitReader reader_;
  History history_;
  std::vector<Indices> row_;
  std::vector<Indices> above_;
  /// The symbol of each 2x2 blocks in this pair of rows.
  std::vector<uint8_t> predictions_;
  size_t y_ = 0;
  size_t last_endpoint_ = 0;
  uint8_t last_predictions_ = 0;
  /// What is left of each kind of run.
  uint64_t prediction_run_ = 0;
  uint64_t selector_run_ = 0;
};

/// The colour and the alpha slice of an image.
std::array<Bytes, 2> slices_of(Bytes description, Bytes level) {
  BitReader reader(description, "the global data");
  if ((reader.take(32) & kPredictedFrame) != 0) {
    throw Error(Code::UnsupportedFile,
                "the texture is a video whose frames depend on each other, which is not supported",
                "save its frames as an ordinary array");
  }
  std::array<Bytes, 2> slices;
  for (Bytes& slice : slices) {
    const size_t offset = reader.take(32);
    const size_t size = reader.take(32);
    if (offset + size > level.size()) reader.refuse("places a slice outside its level");
    slice = level.subspan(offset, size);
  }
  return slices;
}

/// Without `blocks`, it only checks the data.
void read_surfaces(const TextureInfo& info, const Supercompressed& stream, const Shared& shared,
                   const Texture* blocks) {
  const std::vector<SurfaceIndex> surfaces = surfaces_of(info.shape());
  const BlockWriter writer(shared.codebooks);
  // In order, so that of several faults it is always the first that is reported.
  for (size_t i = 0; i < surfaces.size(); ++i) {
    const int level = surfaces[i].level;
    const std::array<Bytes, 2> slices =
        slices_of(Bytes(stream.global).subspan(kHeaderBytes + i * kImageBytes, kImageBytes), stream.levels.at(level));
    const Extent grid = info.codec().block_grid(info.shape().level_extent(level));
    for (size_t half = 0; half < slices_per_surface(info); ++half) {
      const std::string name = fmt::format("{} slice of level {}", half == 0 ? "a colour" : "an alpha", level);
      SliceReader reader(shared, slices[half], name, grid.width);
      const MutableBytes output = blocks != nullptr ? blocks->surface(surfaces[i]) : MutableBytes();
      for (int y = 0; y < grid.height; ++y) {
        const std::span<const Indices> row = reader.next_row();
        if (!output.empty()) writer.write(row, half, &output[y * row.size() * kBlockBytes]);
      }
    }
  }
}

}  // namespace

Texture read_basislz(const TextureInfo& info, Supercompressed stream) {
  size_t image_count = 0;
  for (int level = 0; level < info.shape().levels; ++level) image_count += info.shape().surfaces_in_level(level);
  const Shared shared = read_shared(stream.global, image_count);
  // Runs let a few bytes fill any size, so a large texture gets its memory only once its data has proved sound.
  constexpr size_t kLargeBytes = size_t{32} << 20;
  if (info.byte_size() > kLargeBytes) read_surfaces(info, stream, shared, nullptr);
  Texture texture(info);
  read_surfaces(info, stream, shared, &texture);
  texture.set_supercompressed(std::move(stream));
  return texture;
}

}  // namespace texbake::etc1s
