#include "rdo/search.h"

#include <cmath>
#include <limits>

namespace texbake::rdo {
namespace {

/// At lambda 1, a bit is worth this much squared error in a block, averaged over the colour channels.
constexpr float kBitPrice = 8;
/// The length of a relief in its History.
constexpr float kUnitRelief = 4000;
constexpr int kMostTrials = 16;
/// Hopeful guesses, for each byte of a part, at the literal bits in a candidate with new endpoints, with new selectors
/// and with both. They skip searches that cannot win.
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

Features scaled_relief(const std::array<float, 16>& relief, float factor) {
  Features features = {};
  for (size_t i = 0; i < 16; ++i) features[i] = feature(relief[i] * factor);
  return features;
}

}  // namespace

/// The candidates for one part of one block.
class PartSearch::Contest {
 public:
  Contest(const PartSearch& search, const Target& block_target, const Bits& own_bits, const Texels& encoded,
          const RateModel& rate_model)
      : target(block_target), own(own_bits), rate(rate_model), shown(encoded), search_(search) {
    judge(own, rate.parse(own, kNoDonor), target.error_of(encoded), encoded);
  }

  void offer(const Bits& bits, int donor) {
    if (donor != kNoDonor && key_of(bits) == key_of(rate.bits_of(donor))) return offer_copy(donor);
    const Parse its_parse = rate.parse(bits, donor);
    if (its_parse.bits * search_.bit_price_ >= cost) return;
    Texels& decoded = decoded_[shown.first == decoded_[0][0].data() ? 1 : 0];
    search_.part_.decode(bits, decoded);
    if (judge(bits, its_parse, target.error_of(decoded), decoded)) copied = kNoDonor;
  }

  void offer_copy(int donor) {
    const TexelView decoded = search_.shown_by(donor);
    const std::optional<float> error = target.error_of(decoded);
    if (error && *error < cost && judge(rate.bits_of(donor), rate.parse_copy(donor), error, decoded)) copied = donor;
  }

  /// The error that a candidate with a new match and so many more bits must stay below.
  float headroom(float literal_bits) const {
    return cost - (RateModel::near_match_bits() + literal_bits) * search_.bit_price_;
  }

  /// What turns a squared distance between features into error.
  float feature_scale() const { return target.importance() * target.metric().texels / (16 * kStep * kStep); }

  const Target& target;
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
      looks_(history_size(settings, block_count, 1), 20, block_count),
      gamuts_(history_size(settings, block_count, 2), 10, block_count),
      reliefs_(history_size(settings, block_count, 2), 16, block_count),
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
  for (History* history : {&looks_, &gamuts_, &reliefs_}) history->renew(block, twin);
  rate.append(bits, rate.parse_copy(twin));
  return bits;
}

Bits PartSearch::choose(int block, const Texels& source, bool ignores_clear_color, const Bits& own, RateModel& rate) {
  Texels encoded;
  part_.decode(own, encoded);
  const Target target(metric_, source, encoded, ignores_clear_color);
  Contest contest(*this, target, own, encoded, rate);
  offer_whole_blocks(contest, block);
  if (contest.headroom(kLeastBitsPerByte * part_bytes_) > 0) {
    offer_selectors(contest, block);
    if (part_.traits().has_long_endpoints) offer_endpoints(contest, block);
    plain_blocks_.clear();
    if (contest.headroom(kPlainBitsPerByte * part_bytes_) > 0) part_.add_plain_blocks(target, plain_blocks_);
    for (const Bits& bits : plain_blocks_) contest.offer(bits, kNoDonor);
  }
  remember(contest, block);
  shown_starts_[block] = contest.copied != kNoDonor ? shown_starts_[contest.copied] : shown_.size();
  for (size_t c = 0; c < 4 && contest.copied == kNoDonor; ++c)
    shown_.insert(shown_.end(), contest.shown[c], contest.shown[c] + metric_.texels);
  rate.append(contest.best, contest.parse);
  return contest.best;
}

Query PartSearch::nearest(const Contest& contest, const Features& features, int block, float literal_bits) const {
  const float scale = contest.feature_scale();
  return {.features = features,
          .norm = scale,
          .linear = -2 * scale,
          .far = bit_price_,
          .block = block,
          .limit = contest.headroom(literal_bits) - scale * energy_of(features)};
}

void PartSearch::offer_whole_blocks(Contest& contest, int block) const {
  const auto offer = [&](int donor) {
    if (donor >= 0) contest.offer_copy(donor);
  };
  offer(contest.rate.repeated_donor());
  offer(encoded_alike_.find(key_of(contest.own)));
  if (contest.headroom(0) <= 0) return;
  offer(block - columns_);
  std::array<Donor, kMostTrials> storage;
  const Query query = nearest(contest, contest.target.look_of(contest.target.source_sketch()), block, 0);
  for (const Donor& donor : looks_.find(query, std::span(storage).first(trials_))) offer(donor.block);
}

void PartSearch::offer_endpoints(Contest& contest, int block) const {
  const float literal_bits = kSelectorBitsPerByte * part_bytes_;
  if (contest.headroom(literal_bits) <= 0) return;
  const auto offer = [&](int donor) {
    if (donor < 0) return;
    contest.offer(part_.with_endpoints_of(contest.rate.bits_of(donor), contest.target), donor);
  };
  offer(contest.rate.repeated_donor());
  const Query query = nearest(contest, contest.target.gamut_of(contest.target.source_sketch()), block, literal_bits);
  std::array<Donor, kMostTrials> storage;
  const float first_cost = contest.cost;
  for (const Donor& donor : gamuts_.find(query, std::span(storage).first(trials_))) {
    if (donor.score < query.limit - (first_cost - contest.cost)) offer(donor.block);
  }
}

void PartSearch::offer_selectors(Contest& contest, int block) const {
  // Endpoints can stretch a donor's relief at will, so what remains is the part of ours that is unlike it.
  const Relief& relief = contest.target.source_sketch().relief;
  const float scale = contest.feature_scale();
  const Query query = {.features = scaled_relief(relief, 2),
                       .square = -scale / (4 * kUnitRelief * kUnitRelief),
                       .needs_same_sign = !part_.traits().inverts_selectors,
                       .far = bit_price_,
                       .block = block,
                       .limit = contest.headroom(kLeastBitsPerByte * part_bytes_) - scale * dot(relief, relief)};
  std::array<Donor, kMostTrials> storage;
  const float first_cost = contest.cost;
  for (const Donor& donor : reliefs_.find(query, std::span(storage).first(trials_))) {
    if (donor.score >= query.limit - (first_cost - contest.cost)) break;
    contest.offer(part_.with_selectors_of(contest.rate.bits_of(donor.block), contest.target), donor.block);
  }
}

void PartSearch::remember(const Contest& contest, int block) {
  encoded_alike_.set(key_of(contest.own), block);
  const auto renews = [&](History& history, const Match& match, int least_length) {
    return match.length >= least_length && history.renew(block, match.donor);
  };
  const bool has_look = renews(looks_, contest.parse.head, part_bytes_);
  // A shorter match leaves too much of the endpoints or selectors different for them to count as the same.
  const int field_bytes = part_bytes_ == 8 ? 4 : 6;
  const bool has_gamut = !part_.traits().has_long_endpoints || renews(gamuts_, contest.parse.head, field_bytes);
  const bool has_relief = renews(reliefs_, contest.parse.tail, field_bytes);
  if (has_look && has_gamut && has_relief) return;

  const Sketch chosen = contest.target.sketch_of(contest.shown);
  if (!has_look) looks_.add(block, contest.target.look_of(chosen));
  if (!has_gamut) gamuts_.add(block, contest.target.gamut_of(chosen));
  if (!has_relief) {
    const Relief& relief = chosen.relief;
    reliefs_.add(block, scaled_relief(relief, kUnitRelief / std::max(std::sqrt(dot(relief, relief)), 1.f)));
  }
}

}  // namespace texbake::rdo
