#include <numeric>

#include "codecs/etc1s/basislz.h"
#include "codecs/etc1s/huffman.h"

namespace texbake::etc1s {
namespace {

using Counts = std::vector<uint32_t>;

/// Symbols that wait until they have been counted and their codes are known.
class Tokens {
 public:
  void reserve(size_t count) { tokens_.reserve(count); }
  void add(size_t table, size_t symbol) {
    tokens_.push_back({static_cast<uint16_t>(symbol), static_cast<uint8_t>(table)});
  }
  void add_bits(uint32_t value, int count) {
    tokens_.push_back({static_cast<uint16_t>(value), 0, static_cast<uint8_t>(count)});
  }
  void add_count(size_t count, int piece_bits) {
    for (; count >> piece_bits != 0; count >>= piece_bits)
      add_bits(count % (1U << piece_bits) | 1U << piece_bits, piece_bits + 1);
    add_bits(count, piece_bits + 1);
  }

  void count_into(std::span<Counts> counts) const {
    for (const Token& token : tokens_)
      counts[token.table][token.plain_bits == 0 ? token.value : 0] += token.plain_bits == 0 ? 1 : 0;
  }
  void write(std::span<const HuffmanEncoder> codes, BitWriter& writer) const {
    for (const Token& token : tokens_) {
      if (token.plain_bits > 0) {
        writer.put(token.value, token.plain_bits);
      } else {
        codes[token.table].put(token.value, writer);
      }
    }
  }

 private:
  struct Token {
    uint16_t value;
    uint8_t table;
    /// 0 for a symbol.
    uint8_t plain_bits = 0;
  };
  std::vector<Token> tokens_;
};

/// Rare symbols all get the mean count of their stretch, so that their equal lengths are stored as runs.
Counts evened(Counts counts) {
  constexpr size_t kStretch = 32, kRare = 12;
  for (size_t first = 0; first + kStretch <= counts.size(); first += kStretch) {
    const auto stretch = std::span(counts).subspan(first, kStretch);
    const size_t sum = std::accumulate(stretch.begin(), stretch.end(), size_t{0});
    if (sum >= kStretch / 4 && sum < kRare * kStretch)
      std::fill(stretch.begin(), stretch.end(), std::max<size_t>(1, (sum + kStretch / 2) / kStretch));
  }
  return counts;
}

/// Writes the tables, and returns their codes.
std::vector<HuffmanEncoder> write_tables(std::span<const Counts> counts, BitWriter& writer) {
  std::vector<HuffmanEncoder> codes;
  for (const Counts& table : counts) {
    HuffmanEncoder exact(table);
    HuffmanEncoder even(evened(table));
    codes.push_back(std::move(even.total_bits(table) < exact.total_bits(table) ? even : exact));
    codes.back().write_table(writer);
  }
  return codes;
}

std::vector<uint8_t> endpoint_bytes(const std::vector<Endpoint>& endpoints) {
  const bool is_grey = std::all_of(endpoints.begin(), endpoints.end(), [](const Endpoint& endpoint) {
    return endpoint.color[0] == endpoint.color[1] && endpoint.color[0] == endpoint.color[2];
  });
  Tokens tokens;
  Endpoint last = kEndpointBeforeFirst;
  for (const Endpoint& endpoint : endpoints) {
    tokens.add(kColorTables, (endpoint.table - last.table) & 7);
    for (size_t c = 0; c < (is_grey ? 1 : 3); ++c)
      tokens.add(color_table_after(last.color[c]), (endpoint.color[c] - last.color[c]) & 31);
    last = endpoint;
  }
  std::vector<Counts> counts(kColorTables + 1, Counts(32));
  tokens.count_into(counts);
  BitWriter writer;
  const std::vector<HuffmanEncoder> codes = write_tables(counts, writer);
  writer.put(is_grey ? 1 : 0, 1);
  tokens.write(codes, writer);
  return writer.bytes();
}

/// As changes from entry to entry, unless the plain form is shorter.
std::vector<uint8_t> selector_bytes(const std::vector<Selectors>& selectors) {
  constexpr int kFlagBits = 3, kIsPlain = 4;
  Tokens tokens;
  for (size_t i = 1; i < selectors.size(); ++i) {
    for (int row = 0; row < 4; ++row) tokens.add(0, (selectors[i] ^ selectors[i - 1]) >> 8 * row & 0xFF);
  }
  std::vector<Counts> counts = {Counts(256)};
  tokens.count_into(counts);
  BitWriter coded;
  coded.put(0, kFlagBits);
  const std::vector<HuffmanEncoder> codes = write_tables(counts, coded);
  coded.put(selectors.front(), 32);
  tokens.write(codes, coded);
  BitWriter plain;
  plain.put(kIsPlain, kFlagBits);
  for (const Selectors entry : selectors) plain.put(entry, 32);
  return (coded.bit_count() < plain.bit_count() ? coded : plain).bytes();
}

class SliceCoder {
 public:
  SliceCoder(const Slice& slice, const Codebooks& codebooks)
      : blocks_(slice.blocks),
        columns_(slice.grid.width),
        endpoint_count_(codebooks.endpoints.size()),
        selector_count_(codebooks.selectors.size()),
        history_(kHistorySlots, selector_count_),
        predictions_((columns_ + 1) / 2 * ((slice.grid.height + 1) / 2)) {}

  Tokens run() {
    const size_t rows = blocks_.size() / columns_;
    for (size_t y = 0; y < rows; ++y) {
      for (size_t x = 0; x < columns_; ++x) predictions_[quad_of(x, y)] |= prediction_at(x, y) << shift_of(x, y);
    }
    tokens_.reserve(2 * blocks_.size());
    size_t last = 0;
    for (size_t y = 0, at = 0; y < rows; ++y) {
      for (size_t x = 0; x < columns_; ++x, ++at) {
        if (x % 2 == 0 && y % 2 == 0 && quad_of(x, y) >= coded_quads_) code_predictions();
        const size_t endpoint = blocks_[at].endpoint;
        if ((predictions_[quad_of(x, y)] >> shift_of(x, y) & 3) == kDelta)
          tokens_.add(kDeltaTable, endpoint - last + (endpoint < last ? endpoint_count_ : 0));
        last = endpoint;
        if (at >= coded_selectors_) code_selectors();
      }
    }
    return std::move(tokens_);
  }

 private:
  size_t quad_of(size_t x, size_t y) const { return y / 2 * ((columns_ + 1) / 2) + x / 2; }
  static size_t shift_of(size_t x, size_t y) { return 2 * (x % 2) + 4 * (y % 2); }

  Prediction prediction_at(size_t x, size_t y) const {
    const size_t at = y * columns_ + x;
    const auto before = [&](bool exists, size_t distance) {
      return exists ? blocks_[at - distance].endpoint : kNoNeighbour;
    };
    return prediction_of(blocks_[at].endpoint,
                         {before(x > 0, 1), before(y > 0, columns_), before(x > 0 && y > 0, columns_ + 1)});
  }

  /// Codes the next symbol of predictions, or the run that starts with it.
  void code_predictions() {
    const size_t first = coded_quads_;
    size_t end = first;
    while (first > 0 && end < predictions_.size() && predictions_[end] == predictions_[first - 1]) ++end;
    if (end - first < kShortestRun) return tokens_.add(kPredictionTable, predictions_[coded_quads_++]);
    tokens_.add(kPredictionTable, kRepeatPredictions);
    tokens_.add_count(end - first - kShortestRun, kPredictionRunPieceBits);
    coded_quads_ = end;
  }

  /// The same for selectors.
  void code_selectors() {
    const size_t first = coded_selectors_;
    size_t end = first;
    while (end < blocks_.size() && blocks_[end].selectors == history_[0]) ++end;
    if (end - first >= kShortestRun) {
      const size_t length = end - first - kShortestRun;
      tokens_.add(kSelectorTable, selector_count_ + kHistorySlots);
      tokens_.add(kRunTable, std::min<size_t>(length, kLongSelectorRun));
      if (length >= kLongSelectorRun) tokens_.add_count(length, kSelectorRunPieceBits);
      coded_selectors_ = end;
      return;
    }
    const uint16_t selectors = blocks_[coded_selectors_++].selectors;
    const size_t slot = history_.slot_of(selectors);
    tokens_.add(kSelectorTable, slot == History::kAbsent ? selectors : selector_count_ + slot);
    if (slot == History::kAbsent) {
      history_.add(selectors);
    } else {
      history_.promote(slot);
    }
  }

  std::span<const Indices> blocks_;
  size_t columns_;
  size_t endpoint_count_;
  size_t selector_count_;
  History history_;
  /// The symbol of each 2x2 blocks.
  std::vector<uint8_t> predictions_;
  Tokens tokens_;
  size_t coded_quads_ = 0;
  size_t coded_selectors_ = 0;
};

void append(std::vector<uint8_t>& bytes, const std::vector<uint8_t>& more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
}

struct CodedSlices {
  std::vector<uint8_t> tables;
  std::vector<std::vector<uint8_t>> slices;
};

CodedSlices code_slices(const IndexedTexture& indexed) {
  const Codebooks& codebooks = indexed.codebooks;
  std::vector<Tokens> tokens(indexed.slices.size());
  parallel_for(tokens.size(), [&](size_t i) { tokens[i] = SliceCoder(indexed.slices[i], codebooks).run(); });
  std::array<Counts, kSliceTables> counts = {Counts(kRepeatPredictions + 1), Counts(codebooks.endpoints.size()),
                                             Counts(codebooks.selectors.size() + kHistorySlots + 1),
                                             Counts(kLongSelectorRun + 1)};
  for (const Tokens& slice : tokens) slice.count_into(counts);
  BitWriter tables;
  const std::vector<HuffmanEncoder> codes = write_tables(counts, tables);
  tables.put(kHistorySlots, kHistorySizeBits);
  CodedSlices coded = {tables.bytes(), std::vector<std::vector<uint8_t>>(tokens.size())};
  parallel_for(tokens.size(), [&](size_t i) {
    BitWriter writer;
    tokens[i].write(codes, writer);
    coded.slices[i] = writer.bytes();
  });
  return coded;
}

}  // namespace

Supercompressed write_basislz(const IndexedTexture& indexed, const TextureInfo& info) {
  const CodedSlices coded = code_slices(indexed);
  const std::array sections = {endpoint_bytes(indexed.codebooks.endpoints), selector_bytes(indexed.codebooks.selectors),
                               coded.tables, std::vector<uint8_t>()};
  BitWriter header;
  header.put(indexed.codebooks.endpoints.size(), 16);
  header.put(indexed.codebooks.selectors.size(), 16);
  for (const std::vector<uint8_t>& section : sections) header.put(section.size(), 32);

  Supercompressed stream = {.levels = std::vector<std::vector<uint8_t>>(info.shape().levels)};
  auto slice = coded.slices.begin();
  for (const SurfaceIndex& surface : surfaces_of(info.shape())) {
    std::vector<uint8_t>& level = stream.levels[surface.level];
    header.put(0, 32);  // No flags.
    for (size_t half = 0; half < 2; ++half) {
      const bool is_stored = half < slices_per_surface(info);
      header.put(is_stored ? level.size() : 0, 32);
      header.put(is_stored ? slice->size() : 0, 32);
      if (is_stored) append(level, *slice++);
    }
  }
  stream.global = header.bytes();
  for (const std::vector<uint8_t>& section : sections) append(stream.global, section);
  return stream;
}

}  // namespace texbake::etc1s
