#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "texbake/error.h"
#include "texbake/lighting.h"
#include "texbake/normals.h"
#include "texbake/source.h"
#include "texbake/targets.h"

namespace texbake {

/// One output, ready for the encoder.
struct Prepared {
  Output output;
  /// One image for each of surfaces_of(output.texture.shape()). Empty for a copy. Most of the work
  /// on a large one is done only as its rows are asked for.
  std::vector<LazyImage> surfaces;
  /// The top level's surfaces as the user gave them, before any holes were cut. Error is measured against these.
  std::vector<LazyImage> references;
  /// For a copy, the finished texture.
  std::optional<Texture> copy;
};

/// Resizes, builds the mipmaps and converts them to what the codec takes, for one of the plan's outputs.
Prepared prepare(const Source& source, const Plan& plan, size_t output = 0);

/// Encodes every surface on the thread pool.
Texture encode(const Prepared& prepared, const ProgressCallback& progress = {});
/// The same into the caller's memory. Throws UsageError unless that is of the texture's byte_size.
void encode_into(const Prepared& prepared, MutableBytes blocks, const ProgressCallback& progress = {});

/// All the steps, from assemble on, for a recipe that gives one texture. Throws Error if that misses a gate.
Texture bake(const Inputs& inputs, const Recipe& recipe);

struct BakeOptions {
  /// Measure the error even where no gate needs it.
  bool measure = false;
  /// Stands in for `encode`, to show progress or to supply blocks that were made before.
  std::function<Texture(const Prepared&, size_t output)> encode;
};

struct Baked {
  /// The one that was followed, and its index for Plan::candidate.
  Plan plan;
  size_t candidate = 0;
  /// One of each for each output.
  std::vector<Prepared> prepared;
  std::vector<Texture> textures;
  /// Of the worst output's top level.
  std::optional<double> psnr;
  std::optional<AngularError> angles;
  /// Why the result must not be used.
  std::optional<Diagnostic> gate_failure;
};

/// Plans and bakes the same inputs under any number of recipes, which share what work they can. For one thread's use.
class Baker {
 public:
  /// A few are enough for the targets of one source, and bound the memory.
  static constexpr size_t kMostPreparationsKept = 3;

  /// The inputs must include those that any of the recipes names.
  explicit Baker(Inputs inputs, Headers headers = {}) : inputs_(std::move(inputs)), headers_(headers) {}

  /// Plans and bakes. If the only input is still being decoded, the work on its first rows does not wait for the last.
  Baked bake(const Recipe& recipe, const BakeOptions& options = {});

  /// It waits for every pixel.
  Plan plan(const Recipe& recipe);
  /// Takes the plan that was made last, or one of its candidates. Tries the fallbacks until one passes the gates.
  Baked bake(const Plan& plan, const BakeOptions& options = {});

  /// Of the sky that the recipe makes of the inputs, at its full size. Throws Error unless that is one opaque cube.
  IrradianceHarmonics irradiance(Recipe recipe);

 private:
  const Source& source_for(const Recipe& recipe);
  std::optional<Plan> guess_plan(const Recipe& recipe);
  Baked bake_alone(const Plan& plan, const BakeOptions& options);
  Prepared prepare_once(const Plan& plan, size_t output);

  Inputs inputs_;
  Headers headers_;
  std::optional<Source> source_;
  /// What the recipe named when the source was assembled.
  std::vector<std::string> named_;
  std::deque<Prepared> recent_;
};

}  // namespace texbake
