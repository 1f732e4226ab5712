#include "rdo/search.h"

#include <cmath>
#include <limits>
#include <numeric>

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
  /// How many distinct earlier blocks, endpoints and selectors are searched.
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

int history_size(const EncodeSettings& settings, int block_count) {
  const int enough = (block_count + History::kGroup - 1) / History::kGroup * History::kGroup;
  return std::min(kEfforts[settings.quality - 1].history, enough);
}

template <class Values>
float energy_of(const Values& values) {
  float sum = 0;
  for (const float value : values) sum += value * value;
  return sum;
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
  Contest(const PartSearch& search, const Target& block_target, const Bits& own_bits, const RateModel& rate_model)
      : target(block_target), own(own_bits), rate(rate_model), search_(search) {
    offer(own, kNoDonor);
  }

  void offer(const Bits& bits, int donor) {
    const Parse its_parse = rate.parse(bits, donor);
    const float price = its_parse.bits * search_.bit_price_;
    if (price >= cost) return;
    Texels decoded;
    search_.part_.decode(bits, decoded);
    const std::optional<float> error = target.error_of(decoded);
    if (!error || *error + price >= cost) return;
    cost = *error + price;
    best = bits;
    parse = its_parse;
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

 private:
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
      looks_(history_size(settings, block_count), 20, block_count),
      gamuts_(history_size(settings, block_count), 10, block_count),
      reliefs_(history_size(settings, block_count), 16, block_count) {}

Bits PartSearch::choose(int block, const Texels& source, const Bits& own, RateModel& rate) {
  Texels encoded;
  part_.decode(own, encoded);
  const Target target(metric_, source, encoded);
  Contest contest(*this, target, own, rate);
  offer_whole_blocks(contest, block);
  if (contest.headroom(kLeastBitsPerByte * part_bytes_) > 0) {
    offer_selectors(contest, block);
    if (part_.traits().has_long_endpoints) offer_endpoints(contest, block);
    plain_blocks_.clear();
    if (contest.headroom(kPlainBitsPerByte * part_bytes_) > 0) part_.add_plain_blocks(target, plain_blocks_);
    for (const Bits& bits : plain_blocks_) contest.offer(bits, kNoDonor);
  }
  remember(contest, block);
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
    if (donor >= 0) contest.offer(contest.rate.bits_of(donor), donor);
  };
  offer(contest.rate.repeated_donor());
  offer(encoded_alike_.find(key_of(contest.own)));
  if (contest.headroom(0) <= 0) return;
  offer(block - columns_);
  std::array<Donor, kMostTrials> storage;
  const Query query = nearest(contest, contest.target.look_of(contest.target.source()), block, 0);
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
  const Query query = nearest(contest, contest.target.gamut_of(contest.target.source()), block, literal_bits);
  std::array<Donor, kMostTrials> storage;
  for (const Donor& donor : gamuts_.find(query, std::span(storage).first(trials_))) offer(donor.block);
}

void PartSearch::offer_selectors(Contest& contest, int block) const {
  // Endpoints can stretch a donor's relief at will, so what remains is the part of ours that is unlike it.
  const std::array<float, 16> relief = contest.target.relief_of(contest.target.source());
  const float scale = contest.feature_scale();
  const Query query = {.features = scaled_relief(relief, 2),
                       .square = -scale / (4 * kUnitRelief * kUnitRelief),
                       .needs_same_sign = !part_.traits().inverts_selectors,
                       .far = bit_price_,
                       .block = block,
                       .limit = contest.headroom(kLeastBitsPerByte * part_bytes_) - scale * energy_of(relief)};
  std::array<Donor, kMostTrials> storage;
  for (const Donor& donor : reliefs_.find(query, std::span(storage).first(trials_))) {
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

  Texels chosen;
  part_.decode(contest.best, chosen);
  if (!has_look) looks_.add(block, contest.target.look_of(chosen));
  if (!has_gamut) gamuts_.add(block, contest.target.gamut_of(chosen));
  if (!has_relief) {
    const std::array<float, 16> relief = contest.target.relief_of(chosen);
    reliefs_.add(block, scaled_relief(relief, kUnitRelief / std::max(std::sqrt(energy_of(relief)), 1.f)));
  }
}

}  // namespace texbake::rdo
