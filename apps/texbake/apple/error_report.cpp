#include "apple/error_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "texbake/metrics.h"

namespace texbake::cli {
namespace {

/// The errors of R, G and B after blending. Each is linear in the background, so black or white is the worst.
ErrorStats measure_blended_error(const Image& reference, const Image& other) {
  ErrorStats stats = {.pixels = reference.extent().area()};
  for (int y = 0; y < reference.height(); ++y) {
    for (int x = 0; x < reference.width(); ++x) {
      const std::array<float, 4> a = reference.pixel(x, y);
      const std::array<float, 4> b = other.pixel(x, y);
      for (size_t c = 0; c < 3; ++c) {
        const double over_black = a[c] * a[3] - b[c] * b[3];
        const double error = std::max(std::abs(over_black), std::abs(over_black + b[3] - a[3]));
        stats.squared_sum[c] += error * error;
        stats.largest[c] = std::max(stats.largest[c], error);
      }
    }
  }
  return stats;
}

/// Errors, and how many of their channels count.
struct Figures {
  double rms(const ChannelWeights& weights) const {
    double sum = 0;
    double total_weight = 0;
    for (size_t c = 0; c < channels; ++c) {
      sum += weights[c] * stats.squared_sum[c];
      total_weight += weights[c];
    }
    return total_weight > 0 ? 255 * std::sqrt(sum / total_weight / static_cast<double>(stats.pixels)) : 0;
  }

  std::string text(std::string_view suffix) const {
    const double largest = 255 * *std::max_element(stats.largest.begin(), stats.largest.end());
    return fmt::format("rms{0}: {1:.3f}\npRms{0}: {2:.3f}\nmax{0}: {3:.3f}\n", suffix, rms(kLinearWeights),
                       rms(kPerceptualWeights), largest);
  }

  ErrorStats stats;
  size_t channels;
};

}  // namespace

std::string error_report(const Image& reference, const Image& other, const Recipe& recipe) {
  const bool both_opaque =
      find_transparency(reference) == Transparency::Opaque && find_transparency(other) == Transparency::Opaque;
  const Figures independent = {measure_error(reference, other), both_opaque ? 3u : 4u};
  const Figures blended = {measure_blended_error(reference, other), 3};
  const Figures& chosen = recipe.alpha == AlphaMode::Opacity ? blended : independent;
  return fmt::format("{}{}error: {:.3f}\n", independent.text(""), blended.text("C"),
                     chosen.rms(recipe.weights.value_or(kLinearWeights)));
}

}  // namespace texbake::cli
