// The usual way to prefilter: 1,024 importance samples of GGX (Karis, 2013), each read trilinearly from the mipmap that
// suits its density (Krivanek and Colbert, 2008). Samples are worked out once for each level, those below the horizon
// are dropped, and the inner loop runs over texels without a branch, so that the compiler vectorises it.

#include <algorithm>
#include <numbers>

#include "cube.h"

namespace {

using texbake::Image;
using texbake::SampleType;

constexpr int kSamples = 1024;
constexpr float kPi = std::numbers::pi_v<float>;

/// A face, and a place on it from -1 to 1.
struct Place {
  int face;
  float s;
  float t;
};

inline Place place_of(float x, float y, float z) {
  const float larger = std::max(std::abs(x), std::abs(y));
  const float largest = std::max(larger, std::abs(z));
  const float scale = 1 / largest;
  // Flags as numbers, since the compiler gives up on choices here.
  const auto is_largest = [largest](float v) { return (1 + std::copysign(1.0f, std::abs(v) - largest)) / 2; };
  const float is_x = is_largest(x);
  const float is_y = is_largest(y) * (1 - is_x);
  const float is_z = 1 - is_x - is_y;
  const float sign = std::copysign(1.0f, is_x * x + is_y * y + is_z * z);
  return {static_cast<int>(2 * is_y + 4 * is_z + (1 - sign) / 2), (is_y * x + sign * (is_z * x - is_x * z)) * scale,
          (is_y * sign * z - (1 - is_y) * y) * scale};
}

/// One level, in which each face has a border of one texel from its neighbours.
struct Mipmap {
  explicit Mipmap(const Cube& cube) : size(cube.front().width()) {
    const auto nearest = [&](float at) { return std::min(static_cast<int>((at + 1) / 2 * size), size - 1); };
    texels.reserve(size_t{6} * (size + 2) * (size + 2) + 1);
    for (int face = 0; face < 6; ++face) {
      for (int y = -1; y <= size; ++y) {
        for (int x = -1; x <= size; ++x) {
          if (std::min(x, y) >= 0 && std::max(x, y) < size) {
            texels.push_back(cube[face].row<Vector>(y)[x]);
            continue;
          }
          const Vector point = point_of(face, x, y, size);
          const Place place = place_of(point[0], point[1], point[2]);
          texels.push_back(cube[place.face].row<Vector>(nearest(place.t))[nearest(place.s)]);
        }
      }
    }
    texels.emplace_back();  // The last texel too is read as four floats.
  }

  int size;
  std::vector<Vector> texels;
};

Image halved(const Image& face) {
  Image half({face.width() / 2, face.width() / 2}, 3, SampleType::F32);
  for (int y = 0; y < half.height(); ++y) {
    const auto* upper = face.row<Vector>(2 * y);
    const auto* lower = face.row<Vector>(2 * y + 1);
    for (int x = 0; x < half.width(); ++x) {
      for (size_t c = 0; c < 3; ++c)
        half.mutable_row<Vector>(y)[x][c] =
            (upper[2 * x][c] + upper[2 * x + 1][c] + lower[2 * x][c] + lower[2 * x + 1][c]) / 4;
    }
  }
  return half;
}

struct Sample {
  /// In the normal's frame. Z is its weight too.
  Vector light;
  float level;
};

std::vector<Sample> samples_for(float alpha, int size, int last_level) {
  std::vector<Sample> samples;
  for (int i = 0; i < kSamples; ++i) {
    float inverse = 0;  // Hammersley's second coordinate.
    for (int bit = 0; bit < 10; ++bit) inverse += static_cast<float>(i >> bit & 1) / static_cast<float>(2 << bit);
    const float cosine_squared = (1 - inverse) / (1 + (alpha * alpha - 1) * inverse);
    const float z = 2 * cosine_squared - 1;
    if (z <= 0) continue;
    const float radius = std::sqrt(std::max(0.0f, 1 - z * z));
    const float turn = 2 * kPi * static_cast<float>(i) / kSamples;
    const float texels = 4 / (kSamples * ggx(cosine_squared, alpha)) / (4 * kPi / static_cast<float>(6 * size * size));
    samples.push_back({{radius * std::cos(turn), radius * std::sin(turn), z},
                       std::clamp(std::log2(texels) / 2, 0.0f, static_cast<float>(last_level))});
  }
  return samples;
}

/// A run of texels, with one plane for each component.
struct Run {
  static constexpr int kMost = 128;
  using Planes = std::array<std::array<float, kMost>, 3>;

  int count = 0;
  Planes tangent;
  Planes bitangent;
  Planes normal;
  /// The fourth channel only fills a vector.
  std::array<std::array<float, 4>, kMost> sum = {};

  void add_texel(const Vector& n) {
    const Vector t = std::abs(n[2]) < 0.999f ? unit({-n[1], n[0], 0}) : unit({0, -n[2], n[1]});
    for (size_t c = 0; c < 3; ++c) {
      normal[c][count] = n[c];
      tangent[c][count] = t[c];
      bitangent[c][count] = n[(c + 1) % 3] * t[(c + 2) % 3] - n[(c + 2) % 3] * t[(c + 1) % 3];
    }
    ++count;
  }
};

void add_bilinear(const Mipmap& mipmap, Vector light, float weight, Run& run) {
  const int pitch = 3 * (mipmap.size + 2);
  const int rows = mipmap.size + 2;
  const float half = static_cast<float>(mipmap.size) / 2;
  const int count = run.count;
  std::array<int, Run::kMost> corner;
  std::array<float, Run::kMost> across;
  std::array<float, Run::kMost> down;
  for (int i = 0; i < count; ++i) {
    const auto along = [&](size_t c) {
      return run.tangent[c][i] * light[0] + run.bitangent[c][i] * light[1] + run.normal[c][i] * light[2];
    };
    const Place place = place_of(along(0), along(1), along(2));
    const float u = place.s * half + half + 0.5f;
    const float v = place.t * half + half + 0.5f;
    corner[i] = (place.face * rows + static_cast<int>(v)) * pitch + 3 * static_cast<int>(u);
    across[i] = u - static_cast<float>(static_cast<int>(u));
    down[i] = v - static_cast<float>(static_cast<int>(v));
  }
  // Here the vectors run over a texel's channels, which is faster than gathering each by itself.
  for (int i = 0; i < count; ++i) {
    const float* upper = mipmap.texels.data()->data() + corner[i];
    const float* lower = upper + pitch;
    std::array<float, 4> sum = run.sum[i];
    for (size_t c = 0; c < 4; ++c) {
      const float left = upper[c] + (lower[c] - upper[c]) * down[i];
      const float right = upper[c + 3] + (lower[c + 3] - upper[c + 3]) * down[i];
      sum[c] += weight * (left + (right - left) * across[i]);
    }
    run.sum[i] = sum;
  }
}

Image sampled_face(const std::vector<Mipmap>& chain, const std::vector<Sample>& samples, int face, int size) {
  Image result({size, size}, 3, SampleType::F32);
  for (int first = 0; first < size * size; first += Run::kMost) {
    Run run;
    for (int i = first; i < std::min(first + Run::kMost, size * size); ++i)
      run.add_texel(unit(point_of(face, i % size, i / size, size)));
    float total = 0;
    for (const auto& [light, level] : samples) {
      const Mipmap* finer = &chain[static_cast<size_t>(level)];
      const float blend = level - std::floor(level);
      add_bilinear(finer[0], light, light[2] * (1 - blend), run);
      if (blend > 0) add_bilinear(finer[1], light, light[2] * blend, run);
      total += light[2];
    }
    for (int i = 0; i < run.count; ++i)
      result.mutable_row<Vector>(0)[first + i] = {run.sum[i][0] / total, run.sum[i][1] / total, run.sum[i][2] / total};
  }
  return result;
}

}  // namespace

std::vector<Cube> prefilter_by_sampling(const Cube& sky, int levels) {
  std::vector<Mipmap> chain = {Mipmap(sky)};
  for (Cube cube = sky; cube.front().width() > 1; chain.emplace_back(cube)) {
    for (Image& face : cube) face = halved(face);
  }
  const int size = sky.front().width();
  std::vector<Cube> result(levels);
  result[0] = sky;
  for (int level = 1; level < levels; ++level) {
    const std::vector<Sample> samples =
        samples_for(alpha_of_level(level, levels), size, static_cast<int>(chain.size()) - 1);
    for (int face = 0; face < 6; ++face) result[level].push_back(sampled_face(chain, samples, face, size >> level));
  }
  return result;
}
