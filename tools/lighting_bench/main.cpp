// Times GGX prefiltering beside the usual method, on one thread and from faces in memory to levels in memory, and holds
// both against the exact sum over all the faces' texels.

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <iterator>
#include <random>

#include "cube.h"
#include "texbake/formats/bake_files.h"
#include "texbake/options.h"
#include "texbake/threads.h"

namespace {

using namespace texbake;

constexpr std::string_view kUsage = "usage: lighting_bench PANORAMA FACE_SIZE LEVELS TEXELS_TO_CHECK [ours-only]";

std::vector<Cube> prepared_levels(const Inputs& inputs, std::vector<Option> options) {
  options.insert(options.end(), {{"cube", "true"}, {"encoder", "rgba32f"}, {"alpha", "ignore"}});
  const Recipe recipe = recipe_from(options);
  const Source source = assemble(inputs, recipe);
  const Prepared prepared = prepare(source, make_plan(source, recipe));
  std::vector<Cube> levels(prepared.surfaces.size() / 6);
  for (size_t i = 0; i < prepared.surfaces.size(); ++i)
    levels[i / 6].push_back(convert(prepared.surfaces[i].whole(), 3, SampleType::F32));
  return levels;
}

/// Processor time: the shortest of five runs.
double milliseconds(const std::function<void()>& work) {
  std::clock_t shortest = std::numeric_limits<std::clock_t>::max();
  for (int run = 0; run < 5; ++run) {
    const std::clock_t start = std::clock();
    with_threads(1, work);
    shortest = std::min(shortest, std::clock() - start);
  }
  return 1000.0 * static_cast<double>(shortest) / CLOCKS_PER_SEC;
}

class ExactSum {
 public:
  explicit ExactSum(const Cube& sky) : size_(sky.front().width()) {
    for (int face = 0; face < 6; ++face) {
      for (int i = 0; i < size_ * size_; ++i) {
        const Vector point = point_of(face, i % size_, i / size_, size_);
        solid_angles_.push_back(1 / std::pow(length_of(point), 3.0f));
        for (size_t c = 0; c < 3; ++c) {
          directions_[c].push_back(unit(point)[c]);
          colors_[c].push_back(sky[face].row<Vector>(i / size_)[i % size_][c]);
        }
      }
    }
  }

  Vector around(const Vector& normal, float alpha) const {
    std::array<double, 4> sums = {};
    for (size_t first = 0; first < solid_angles_.size(); first += size_) {
      std::array<float, 4> row = {};
      for (size_t i = first; i < first + size_; ++i) {
        const float cosine =
            normal[0] * directions_[0][i] + normal[1] * directions_[1][i] + normal[2] * directions_[2][i];
        const float weight = ggx((1 + cosine) / 2, alpha) * std::max(cosine, 0.0f) * solid_angles_[i];
        for (size_t c = 0; c < 3; ++c) row[c] += weight * colors_[c][i];
        row[3] += weight;
      }
      for (size_t c = 0; c < 4; ++c) sums[c] += row[c];
    }
    const auto mean = [&](size_t c) { return static_cast<float>(sums[c] / sums[3]); };
    return {mean(0), mean(1), mean(2)};
  }

 private:
  int size_;
  std::array<std::vector<float>, 3> directions_;
  std::array<std::vector<float>, 3> colors_;
  std::vector<float> solid_angles_;
};

/// Of each channel of each texel, relative to its own exact value.
struct Errors {
  void add(const Vector& value, const Vector& exact) {
    for (size_t c = 0; c < 3; ++c) {
      const double error = std::abs(value[c] / exact[c] - 1);
      squares += error * error;
      largest = std::max(largest, error);
      ++count;
    }
  }
  std::string text() const {
    return fmt::format("{:6.2f}% RMS {:7.2f}% most", 100 * std::sqrt(squares / count), 100 * largest);
  }

  double squares = 0;
  double largest = 0;
  int count = 0;
};

/// A level with more texels than `most_texels` is checked at so many, drawn at random.
void print_errors(const Cube& sky, const std::vector<std::vector<Cube>>& results, int most_texels) {
  const ExactSum exact_sum(sky);
  const int levels = static_cast<int>(results.front().size());
  std::mt19937 random(most_texels);
  for (int level = 1; level < levels; ++level) {
    const int size = results.front()[level].front().width();
    const int texels = 6 * size * size;
    std::vector<Errors> errors(results.size());
    for (int i = 0; i < std::min(texels, most_texels); ++i) {
      const int texel = texels > most_texels ? static_cast<int>(random() % texels) : i;
      const int face = texel / size / size;
      const int y = texel / size % size;
      const int x = texel % size;
      const Vector exact = exact_sum.around(unit(point_of(face, x, y, size)), alpha_of_level(level, levels));
      for (size_t method = 0; method < results.size(); ++method)
        errors[method].add(results[method][level][face].row<Vector>(y)[x], exact);
    }
    fmt::print("level {:2}  texbake {}{}\n", level, errors[0].text(),
               errors.size() > 1 ? "   sampling " + errors[1].text() : "");
  }
}

void run(const std::vector<std::string>& arguments) {
  std::ifstream stream(arguments.at(0), std::ios::binary);
  const std::vector<uint8_t> file(std::istreambuf_iterator<char>(stream), {});
  const Cube sky = prepared_levels({{read_input(file)}}, {{"resize", arguments[1] + "x" + arguments[1]}}).front();
  const Inputs faces = {{sky.begin(), sky.end()}};
  std::vector<std::vector<Cube>> results(arguments.size() > 4 ? 1 : 2);
  const double ours = milliseconds([&] {
    results[0] = prepared_levels(faces, {{"prefilter", "ggx"}, {"levels", arguments[2]}});
  });
  fmt::print("texbake {:.1f} ms\n", ours);
  if (results.size() > 1) {
    const double usual =
        milliseconds([&] { results[1] = prefilter_by_sampling(sky, static_cast<int>(results[0].size())); });
    fmt::print("sampling {:.1f} ms, {:.1f} times as long\n", usual, usual / ours);
  }
  if (const int texels = std::stoi(arguments[3]); texels > 0) print_errors(sky, results, texels);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 5) throw UsageError(std::string(kUsage));
  run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
