// Estimates the error and the bytes of each alternative. What resizing loses and what the codec loses are hardly
// correlated, so they are found apart and added.

#include <algorithm>
#include <cmath>
#include <deque>

#include "fit/alternatives.h"
#include "fit/samples.h"
#include "texbake/metrics.h"

namespace texbake {
namespace {

/// Higher levels lower the error of all alternatives by much the same factor.
constexpr int kHighestTrialQuality = 3;

/// An alternative's top level, before it is encoded.
struct TopLevel {
  Preparation steps;
  Image surface;
  Image reference;
  double resizing_error = 0;
};

struct Trial {
  /// Mean squared.
  double error = 0;
  /// The download, as a share of the blocks' size.
  double packing = 1;
};

Preparation top_level_steps(Preparation steps) {
  steps.shape.levels = steps.supplied_levels = 1;
  steps.coverage_cutoff.reset();
  steps.roughness_channel.reset();
  return steps;
}

/// Of ASTC's fourteen footprints, the others are found from these.
bool is_tried(const Codec& codec) {
  const int side = codec.block.width;
  return codec.family != Family::Astc || (side == codec.block.height && side != 5 && side != 10);
}

class Estimator {
 public:
  Estimator(const Source& source, const Plan& base, const DownloadSize& download_size)
      : source_(source), base_(base.outputs.front()), download_size_(download_size) {
    top_level_of(base);
  }

  const TopLevel& top_level_of(const Plan& plan) {
    const Preparation steps = top_level_steps(plan.outputs.front().preparation);
    for (const TopLevel& known : top_levels_) {
      if (known.steps == steps) return known;
    }
    Plan top = {plan.assembly, {plan.outputs.front()}};
    top.outputs.front().preparation = steps;
    const Prepared prepared = prepare(source_, top);
    const Image reference = prepared.copy ? prepared.copy->decode() : prepared.references.front().whole();
    TopLevel& level = top_levels_.emplace_back(
        TopLevel{steps, steps.hole_cutoff ? prepared.surfaces.front().whole() : reference, reference});
    const TopLevel& full = top_levels_.front();
    if (steps.picture != full.steps.picture) {
      const std::array samples = sample_both(full.reference, full.steps.picture, reference, steps.picture);
      level.resizing_error = scored_error(samples[0], samples[1], base_);
    }
    return level;
  }

  Trial try_out(const Plan& plan) {
    const TopLevel& level = top_level_of(plan);
    Output output = plan.outputs.front();
    if (output.copies_blocks) return {};
    const Codec& codec = output.texture.codec();
    const Image sample = sample_blocks(level.surface, codec);
    const Image reference = level.steps.hole_cutoff ? sample_blocks(level.reference, codec) : sample;
    output.preparation = level.steps;
    output.preparation.shape = {sample.extent()};
    output.texture = {codec, output.preparation.shape, output.texture.labels()};
    output.encoding.quality = std::min(output.encoding.quality, kHighestTrialQuality);
    const Texture texture = encode({output, {sample}, {reference}});
    Trial trial = {scored_error(reference, texture.decode(), base_)};
    if (download_size_)
      trial.packing = static_cast<double>(download_size_(texture, output)) / static_cast<double>(texture.byte_size());
    return trial;
  }

 private:
  const Source& source_;
  /// Every alternative is scored as this one is.
  const Output& base_;
  const DownloadSize& download_size_;
  /// The first is that of the recipe as it is.
  std::deque<TopLevel> top_levels_;
};

/// Between the nearest footprints that were tried, on logarithmic scales. Empty if there is none on some side.
std::optional<Trial> interpolated(const Output& wanted, const std::vector<Alternative>& alternatives,
                                  const std::vector<std::optional<Trial>>& trials) {
  const double rate = wanted.texture.codec().bits_per_pixel();
  const auto rate_of = [&](size_t i) { return alternatives[i].plan.outputs.front().texture.codec().bits_per_pixel(); };
  std::optional<size_t> below;
  std::optional<size_t> above;
  for (size_t i = 0; i < trials.size(); ++i) {
    const Output& other = alternatives[i].plan.outputs.front();
    const bool is_peer = other.texture.codec().family == Family::Astc && other.encoding.rdo == wanted.encoding.rdo &&
                         other.texture.shape() == wanted.texture.shape() && !other.copies_blocks;
    if (!trials[i] || !is_peer) continue;
    std::optional<size_t>& nearest = rate_of(i) < rate ? below : above;
    if (!nearest || std::abs(rate_of(i) - rate) < std::abs(rate_of(*nearest) - rate)) nearest = i;
  }
  if (!below || !above) return std::nullopt;
  const double share = std::log(rate / rate_of(*below)) / std::log(rate_of(*above) / rate_of(*below));
  const Trial& coarse = *trials[*below];
  const Trial& fine = *trials[*above];
  // A footprint that happens to be exact says little about the next.
  const double fine_error = std::max(fine.error, coarse.error / 16);
  return Trial{std::pow(coarse.error, 1 - share) * std::pow(fine_error, share),
               std::lerp(coarse.packing, fine.packing, share)};
}

}  // namespace

std::vector<Choice> choices_for(const Source& source, const Recipe& recipe, Headers headers,
                                const DownloadSize& download_size) {
  const bool is_download = static_cast<bool>(download_size);
  const std::vector<Alternative> alternatives = alternatives_to(recipe, source.facts, headers, is_download);
  const Plan& base = alternatives.front().plan;
  Estimator estimator(source, base, download_size);
  std::vector<std::optional<Trial>> trials(alternatives.size());
  for (size_t i = 0; i < trials.size(); ++i) {
    const Plan& plan = alternatives[i].plan;
    if (i == 0 || is_tried(plan.outputs.front().texture.codec())) trials[i] = estimator.try_out(plan);
  }
  const Shape& shape = base.assembly.shape;
  const auto source_pixels = static_cast<double>(shape.extent.area() * shape.surfaces_in_level(0));
  std::vector<Choice> choices;
  for (size_t i = 0; i < trials.size(); ++i) {
    const Plan& plan = alternatives[i].plan;
    std::optional<Trial> trial = trials[i] ? trials[i] : interpolated(plan.outputs.front(), alternatives, trials);
    if (!trial) trial = estimator.try_out(plan);
    if (i > 0 && plan.min_psnr && to_psnr(trial->error) < *plan.min_psnr) continue;
    Choice& choice = choices.emplace_back(alternatives[i].choice);
    const size_t block_bytes = plan.outputs.size() * plan.outputs.front().texture.byte_size();
    choice.bytes = is_download ? std::llround(trial->packing * static_cast<double>(block_bytes)) : gpu_bytes_of(plan);
    choice.is_certain = !is_download && !plan.min_psnr && !plan.max_angle && plan.fallbacks.empty();
    choice.error = source_pixels * (estimator.top_level_of(plan).resizing_error + trial->error);
  }
  return choices;
}

}  // namespace texbake
