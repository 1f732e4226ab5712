// Fits colours and weights in turn, over the whole surface, because every word's colours overlap its neighbours'.
//
// With the weights fixed, decoding is linear in the colours. Words that are not neighbours share no texels, so four
// sweeps, each solving a 2x2 system in every lane, make one Gauss-Seidel round whose result no order of threads can
// change. The format is that of the Khronos Data Format Specification, "PVRTC Compressed Texture Image Formats".

#include "codecs/pvrtc/orientation.h"
#include "codecs/pvrtc/pvrtc_effort.h"
#include "codecs/pvrtc/word_grid.h"
#include "image/bleed.h"
#include "simd/dispatch.h"
#include "texbake/threads.h"
#include "tiles/filler.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/pvrtc/pvrtc_encoder.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codecs/pvrtc/checkerboard-inl.h"
#include "codecs/pvrtc/colors-inl.h"
#include "codecs/pvrtc/modulation-inl.h"
#include "codecs/pvrtc/one_pass-inl.h"
#include "codecs/pvrtc/seed-inl.h"
#include "codecs/pvrtc/transfer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace texbake::HWY_NAMESPACE::pvr {
namespace {

using Step = std::function<void(const Words&)>;

/// Runs task(first, end) over bands that together cover `count` rows of words.
void for_bands(const WordGrid& grid, int count, const std::function<void(int, int)>& task) {
  // A texel here is several times the work that parallel_rows reckons with.
  constexpr int kCost = 8;
  parallel_rows(grid.columns() * grid.texels() * kCost, count, task);
}

/// Visits the even rows and then the odd ones. No two words that are visited at once are neighbours, so the result
/// does not depend on threads or lanes.
void sweep(const WordGrid& grid, FieldRange changed, const Step& step) {
  for (int parity = 0; parity < std::min(2, grid.rows()); ++parity) {
    for_bands(grid, std::max(1, grid.rows() / 2), [&](int first, int end) {
      for (int i = first; i < end; ++i) visit_row(grid, 2 * i + parity, changed, step);
    });
  }
}

template <int kChannels>
class SurfaceEncoder {
 public:
  SurfaceEncoder(const Image& image, int word_width, const EncodeSettings& settings)
      : image_(image),
        grid_(image.extent(), word_width),
        settings_(settings),
        metric_(settings),
        effort_(kEfforts[settings.quality - 1]) {}

  void run(MutableBytes blocks) const {
    load();
    seed();
    modulate({});
    refine();
    const WordWriter writer(grid_, blocks);
    sweep(grid_, {}, [&](const Words& words) HWY_ATTR {
      writer.write(words, words.ends<kChannels>(), words.get(field::kMode),
                   {pack_weights(words, 0), pack_weights(words, 1)});
    });
  }

 private:
  void load() const {
    for_bands(grid_, grid_.rows(), [&](int first, int end) {
      RowLoader loader(image_, grid_);
      for (int y = first; y < end; ++y) loader.load(y, {field::kUniform, grid_.field_count()});
    });
    if (kChannels == 3) return;
    sweep(grid_, kLockField, find_locked);
    sweep(grid_, {}, find_reach_of_locked);
  }

  void refine() const {
    const size_t pixels = image_.extent().area();
    const int rounds = effort_.rounds;
    for (int round = 1; round <= rounds; ++round) {
      // The noise fades out first and then the overshoot, so that the last rounds settle. The schedule is empirical.
      const float left = static_cast<float>(rounds - round) / static_cast<float>(rounds);
      const float stride = std::min(1.5f, 1 + 2 * left);
      sweep(grid_, kColorFields, [&](const Words& words) { fit_colors<kChannels>(words, reach_, metric_, stride); });
      modulate({effort_.jitter * std::max(0.0f, (left - 0.2f) / 0.8f), round});
      if (settings_.progress) settings_.progress(pixels / (rounds + 1));
    }
    if (settings_.progress) settings_.progress(pixels - pixels / (rounds + 1) * rounds);
  }

  void seed() const {
    if (effort_.rounds == 0) {
      sweep(grid_, kColorFields, seed_from_box<kChannels>);
    } else {
      sweep(grid_, kColorFields, [&](const Words& words) { seed_from_axis<kChannels>(words, reach_, metric_); });
      effort_.orients_chains ? orient() : align();
      align();
    }
    if (grid_.word_width() == kWideWord) sweep(grid_, grid_.modulation_fields(), start_checkerboard);
  }

  void align() const {
    sweep(grid_, kColorFields, [&](const Words& words) { align_with_neighbours<kChannels>(words, metric_); });
  }

  void orient() const {
    sweep(grid_, {}, [&](const Words& words) { measure_agreements<kChannels>(words, metric_); });
    orient_words(grid_, kChannels == 4);
  }

  void modulate(Jitter jitter) const {
    const FieldRange changed = grid_.modulation_fields();
    const bool forced = settings_.punchthrough == Punchthrough::Forced;
    if (grid_.word_width() == kWideWord) {
      sweep(grid_, changed, [&](const Words& words) HWY_ATTR {
        WideModulator modulator(words, board_);
        modulator.aim<kChannels>(rim_, metric_, jitter);
        modulator.choose(effort_.rounds == 0 ? 2 : 1);
      });
      sweep(grid_, changed, [&](const Words& words) { interpolate_gaps(words, board_); });
    } else if (settings_.punchthrough != Punchthrough::Unused) {
      sweep(grid_, changed,
            [&](const Words& words) { modulate_with_punchthrough<kChannels>(words, own_, metric_, jitter, forced); });
    } else {
      sweep(grid_, changed, [&](const Words& words) { modulate_standard<kChannels>(words, own_, metric_, jitter); });
    }
  }

  const Image& image_;
  WordGrid grid_;
  const EncodeSettings& settings_;
  ErrorWeights metric_;
  const Effort& effort_;
  Window own_ = Window::around(grid_, 0);
  Window rim_ = Window::around(grid_, 1);
  Window board_ = Window::around(grid_, Checkerboard::kMargin);
  Window reach_ = Window::reach(grid_);
};

template <int kChannels>
void encode_channels(const Image& image, int word_width, const EncodeSettings& settings, MutableBytes blocks) {
  const bool needs_one_pass = kEfforts[settings.quality - 1].rounds == 0 && word_width == kNarrowWord &&
                              settings.punchthrough != Punchthrough::Forced;
  if (needs_one_pass) return encode_in_one_pass<kChannels>(image, settings, blocks);
  SurfaceEncoder<kChannels>(image, word_width, settings).run(blocks);
}

}  // namespace

void encode_surface(const Image& image, int word_width, const EncodeSettings& settings, MutableBytes blocks) {
  const bool has_alpha = settings.weights[kAlphaChannel] > 0 && find_transparency(image) != Transparency::Opaque;
  (has_alpha ? encode_channels<4> : encode_channels<3>)(image, word_width, settings, blocks);
}

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void pvrtc::encode(const Image& image, int word_width, const EncodeSettings& settings, MutableBytes blocks) {
  if (settings.filler_yields && has_mostly_filler(image, settings.filler_color)) {
    // Words overlap, so filler must yield in all of them or in none.
    EncodeSettings yielding = settings;
    yielding.alpha_is_opacity = true;
    return TEXBAKE_DISPATCH(pvr::encode_surface)(bleed_edges(image, {}), word_width, yielding, blocks);
  }
  TEXBAKE_DISPATCH(pvr::encode_surface)(image, word_width, settings, blocks);
}

}  // namespace texbake
#endif
