#include "rdo/search.h"

#include <cmath>
#include <limits>

namespace texbake::rdo {
namespace {

/// At lambda 1, a bit is worth this much squared error in a block, averaged over the colour channels.
constexpr float kBitPrice = 8;
/// The length of a projection in its History.
constexpr float kUnitProjection = 4000;
constexpr int kMostTrials = 16;
/// Optimistic guesses, for each byte of a part, at the literal bits in a candidate with new endpoints, with new
/// selectors and with both. They skip searches that cannot win. Empirical: higher ones are faster, and miss more.
constexpr float kLeastBitsPerByte = 1, kSelectorBitsPerByte = 2, kPlainBitsPerByte = 4;

struct Effort {
  /// How many distinct earlier blocks are searched, and twice the number of endpoints and of selectors.
  int history;
  /// How many donors of each sort are tried.
  int trials;
};

constexpr std::array<Effort, kMaxQuality> kEfforts = {{
    {.history = 64, .trials = 1},
    {.history = 128, .trials = 2},
    {.history = 256, .trials = 2},
    {.history = 512, .trials = 3},
    {.history = 1024, .trials = 4},
    {.history = 2048, .trials = 6},
    {.history = 4096, .trials = 8},
    {.history = 4096, .trials = 12},
    {.history = 8192, .trials = kMostTrials},
}};

int history_size(const EncodeSettings& settings, int block_count, int divisor) {
  const int enough = (block_count + History::kGroup - 1) / History::kGroup * History::kGroup;
  return std::min(kEfforts[settings.quality - 1].history / divisor, enough);
}

float energy_of(const Features& features) {
  int sum = 0;
  for (const int16_t value : features) sum += value * value;
  return static_cast<float>(sum);
}

Features scaled_projection(const std::array<float, 16>& projection, float factor) {
  Features features = {};
  for (size_t i = 0; i < 16; ++i) features[i] = feature(projection[i] * factor);
  return features;
}

}  // namespace

/// The candidates for one part of one block.
class PartSearch::BestCandidate {
 public:
  BestCandidate(const PartSearch& search, const ReferenceBlock& reference_block, const Bits& own_bits,
                const Texels& encoded, const RateModel& rate_model)
      : reference(reference_block), own(own_bits), rate(rate_model), shown(encoded), search_(search) {
    judge(own, rate.parse(own, kNoDonor), reference.error_of(encoded), encoded);
  }

  void offer(const Bits& bits, int donor) {
    if (donor != kNoDonor && key_of(bits) == key_of(rate.bits_of(donor))) return offer_copy(donor);
    const Parse its_parse = rate.parse(bits, donor);
    if (its_parse.bits * search_.bit_price_ >= cost) return;
    Texels& decoded = decoded_[shown.first == decoded_[0][0].data() ? 1 : 0];
    search_.part_.decode(bits, decoded);
    if (judge(bits, its_parse, reference.error_of(decoded), decoded)) copied = kNoDonor;
  }

  void offer_copy(int donor) {
    const TexelView decoded = search_.shown_by(donor);
    const std::optional<float> error = reference.error_of(decoded);
    if (error && *error < cost && judge(rate.bits_of(donor), rate.parse_copy(donor), error, decoded)) copied = donor;
  }

  /// The error that a candidate with a new match and so many more bits must stay below.
  float headroom(float literal_bits) const {
    return cost - (RateModel::near_match_bits() + literal_bits) * search_.bit_price_;
  }

  /// What turns a squared distance between features into error.
  float feature_scale() const { return reference.importance() * reference.metric().texels / (16 * kStep * kStep); }

  const ReferenceBlock& reference;
  const Bits& own;
  const RateModel& rate;
  float cost = std::numeric_limits<float>::infinity();
  Bits best = {};
  Parse parse;
  /// What `best` decodes to, and the block of which it is a copy, if any.
  TexelView shown;
  int copied = kNoDonor;

 private:
  bool judge(const Bits& bits, const Parse& its_parse, std::optional<float> error, TexelView decoded) {
    if (!error || *error + its_parse.bits * search_.bit_price_ >= cost) return false;
    cost = *error + its_parse.bits * search_.bit_price_;
    best = bits;
    parse = its_parse;
    shown = decoded;
    return true;
  }

  /// The best proposal's, and the next one's.
  std::array<Texels, 2> decoded_;
  const PartSearch& search_;
};

PartSearch::PartSearch(const Part& part, const Codec& codec, const EncodeSettings& settings, int part_bytes,
                       int block_count, int columns)
    : part_(part),
      metric_(codec, settings, part.traits().channels),
      bit_price_(kBitPrice * settings.rdo),
      part_bytes_(part_bytes),
      columns_(columns),
      trials_(kEfforts[settings.quality - 1].trials),
      block_history_(history_size(settings, block_count, 1), 20, block_count),
      endpoint_history_(history_size(settings, block_count, 2), 10, block_count),
      selector_history_(history_size(settings, block_count, 2), 16, block_count),
      encoded_alike_(block_count),
      shown_starts_(block_count) {
  shown_.reserve(static_cast<size_t>(block_count) * 4 * metric_.texels);
}

TexelView PartSearch::shown_by(int block) const {
  return {&shown_[shown_starts_[block]], static_cast<size_t>(metric_.texels)};
}

Bits PartSearch::repeat(int block, int twin, RateModel& rate) {
  const Bits bits = rate.bits_of(twin);
  shown_starts_[block] = shown_starts_[twin];
  for (History* history : {&block_history_, &endpoint_history_, &selector_history_}) history->renew(block, twin);
  rate.append(bits, rate.parse_copy(twin));
  return bits;
}

Bits PartSearch::choose(int block, const Texels& source, bool ignores_clear_color, const Bits& own, RateModel& rate) {
  Texels encoded;
  part_.decode(own, encoded);
  const ReferenceBlock reference(metric_, source, encoded, ignores_clear_color);
  BestCandidate leader(*this, reference, own, encoded, rate);
  offer_whole_blocks(leader, block);
  if (leader.headroom(kLeastBitsPerByte * part_bytes_) > 0) {
    offer_selectors(leader, block);
    if (part_.traits().has_long_endpoints) offer_endpoints(leader, block);
    plain_blocks_.clear();
    if (leader.headroom(kPlainBitsPerByte * part_bytes_) > 0) part_.add_plain_blocks(reference, plain_blocks_);
    for (const Bits& bits : plain_blocks_) leader.offer(bits, kNoDonor);
  }
  remember(leader, block);
  shown_starts_[block] = leader.copied != kNoDonor ? shown_starts_[leader.copied] : shown_.size();
  for (size_t c = 0; c < 4 && leader.copied == kNoDonor; ++c)
    shown_.insert(shown_.end(), leader.shown[c], leader.shown[c] + metric_.texels);
  rate.append(leader.best, leader.parse);
  return leader.best;
}

Query PartSearch::nearest(const BestCandidate& leader, const Features& features, int block, float literal_bits) const {
  const float scale = leader.feature_scale();
  return {.features = features,
          .norm = scale,
          .linear = -2 * scale,
          .far = bit_price_,
          .block = block,
          .limit = leader.headroom(literal_bits) - scale * energy_of(features)};
}

void PartSearch::offer_whole_blocks(BestCandidate& leader, int block) const {
  const auto offer = [&](int donor) {
    if (donor >= 0) leader.offer_copy(donor);
  };
  offer(leader.rate.repeated_donor());
  offer(encoded_alike_.find(key_of(leader.own)));
  if (leader.headroom(0) <= 0) return;
  offer(block - columns_);
  std::array<Donor, kMostTrials> storage;
  const Query query = nearest(leader, leader.reference.block_features(leader.reference.source_summary()), block, 0);
  for (const Donor& donor : block_history_.find(query, std::span(storage).first(trials_))) offer(donor.block);
}

void PartSearch::offer_endpoints(BestCandidate& leader, int block) const {
  const float literal_bits = kSelectorBitsPerByte * part_bytes_;
  if (leader.headroom(literal_bits) <= 0) return;
  const auto offer = [&](int donor) {
    if (donor < 0) return;
    leader.offer(part_.with_endpoints_of(leader.rate.bits_of(donor), leader.reference), donor);
  };
  offer(leader.rate.repeated_donor());
  const Query query =
      nearest(leader, leader.reference.endpoint_features(leader.reference.source_summary()), block, literal_bits);
  std::array<Donor, kMostTrials> storage;
  const float first_cost = leader.cost;
  for (const Donor& donor : endpoint_history_.find(query, std::span(storage).first(trials_))) {
    if (donor.score < query.limit - (first_cost - leader.cost)) offer(donor.block);
  }
}

void PartSearch::offer_selectors(BestCandidate& leader, int block) const {
  // Endpoints can stretch a donor's projection at will, so what remains is the part of ours that is unlike it.
  const Projection& projection = leader.reference.source_summary().projection;
  const float scale = leader.feature_scale();
  const Query query = {.features = scaled_projection(projection, 2),
                       .square = -scale / (4 * kUnitProjection * kUnitProjection),
                       .needs_same_sign = !part_.traits().inverts_selectors,
                       .far = bit_price_,
                       .block = block,
                       .limit = leader.headroom(kLeastBitsPerByte * part_bytes_) - scale * dot(projection, projection)};
  std::array<Donor, kMostTrials> storage;
  const float first_cost = leader.cost;
  for (const Donor& donor : selector_history_.find(query, std::span(storage).first(trials_))) {
    if (donor.score >= query.limit - (first_cost - leader.cost)) break;
    leader.offer(part_.with_selectors_of(leader.rate.bits_of(donor.block), leader.reference), donor.block);
  }
}

void PartSearch::remember(const BestCandidate& leader, int block) {
  encoded_alike_.set(key_of(leader.own), block);
  const auto renews = [&](History& history, const Match& match, int least_length) {
    return match.length >= least_length && history.renew(block, match.donor);
  };
  const bool knows_block = renews(block_history_, leader.parse.head, part_bytes_);
  // A shorter match leaves too much of the endpoints or selectors different for them to count as the same.
  const int field_bytes = part_bytes_ == 8 ? 4 : 6;
  const bool knows_endpoints =
      !part_.traits().has_long_endpoints || renews(endpoint_history_, leader.parse.head, field_bytes);
  const bool knows_selectors = renews(selector_history_, leader.parse.tail, field_bytes);
  if (knows_block && knows_endpoints && knows_selectors) return;

  const Summary chosen = leader.reference.summary_of(leader.shown);
  if (!knows_block) block_history_.add(block, leader.reference.block_features(chosen));
  if (!knows_endpoints) endpoint_history_.add(block, leader.reference.endpoint_features(chosen));
  if (!knows_selectors) {
    const Projection& projection = chosen.projection;
    selector_history_.add(
        block, scaled_projection(projection, kUnitProjection / std::max(std::sqrt(dot(projection, projection)), 1.f)));
  }
}

}  // namespace texbake::rdo
