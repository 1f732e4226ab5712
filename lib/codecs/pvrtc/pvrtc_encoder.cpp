// Fits colours and weights in turn, over the whole surface, because every word's colours overlap its neighbours'.

#include "codecs/pvrtc/pvrtc_effort.h"
#include "codecs/pvrtc/word_grid.h"
#include "simd/dispatch.h"
#include "texbake/threads.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/pvrtc/pvrtc_encoder.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codecs/pvrtc/checkerboard-inl.h"
#include "codecs/pvrtc/colors-inl.h"
#include "codecs/pvrtc/modulation-inl.h"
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

void visit_row(const WordGrid& grid, int y, FieldRange changed, const Step& step) {
  for (int parity = 0; parity < grid.runs_in_row(); ++parity) {
    for (Words words(grid, parity, y); words.x() < grid.columns(); words.advance()) step(words);
    grid.wrap_run(parity, y, changed);
  }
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

void load_surface(const Image& image, const WordGrid& grid) {
  const int width = grid.columns() * grid.word_width();
  for_bands(grid, grid.rows(), [&](int first, int end) {
    const size_t pitch = 4 * static_cast<size_t>(std::max(width, 2 * kLanes * kWideWord));
    std::vector<uint8_t> rows(kWordHeight * pitch);
    for (int y = first; y < end; ++y) {
      for (int i = 0; i < kWordHeight; ++i) expand_row(image, y * kWordHeight + i, width, &rows[i * pitch]);
      visit_row(grid, y, {0, grid.field_count()}, [&](const Words& words) { load_words(words, rows.data(), pitch); });
    }
  });
}

void store_surface(const WordGrid& grid, MutableBytes blocks) {
  std::vector<size_t> column_offsets(grid.stored().width);
  for (int x = 0; x < grid.stored().width; ++x) column_offsets[x] = word_index(x, 0, grid.stored()) * kWordBytes;
  sweep(grid, {}, [&](const Words& words) { store_words(words, grid, column_offsets, blocks); });
}

void find_locked(const Words& words) {
  I16 everywhere = splat(kAllOpaque | kAllClear);
  for (int word = 0; word < 9; ++word) everywhere &= words.get(field::kUniform, word);
  words.set(field::kLocked, everywhere);
}

void find_reach_of_locked(const Words& words) {
  I16 anywhere = zero();
  for (int word = 0; word < 9; ++word) anywhere |= words.get(field::kLocked, word);
  words.set(field::kReachesLocked, anywhere);
}

template <int kChannels>
class SurfaceEncoder {
 public:
  SurfaceEncoder(const WordGrid& grid, const EncodeSettings& settings)
      : grid_(grid), settings_(settings), metric_(settings), effort_(kEfforts[settings.quality - 1]) {}

  void run(size_t pixels) const {
    if (kChannels == 4) {
      sweep(grid_, {field::kLocked, field::kLocked + 1}, find_locked);
      sweep(grid_, {}, find_reach_of_locked);
    }
    seed();
    modulate({});
    const int rounds = effort_.rounds;
    for (int round = 1; round <= rounds; ++round) {
      // The noise fades out first and then the overshoot, so that the last rounds settle.
      const float left = static_cast<float>(rounds - round) / static_cast<float>(rounds);
      const float stride = std::min(1.5f, 1 + 2 * left);
      sweep(grid_, kColorFields, [&](const Words& words) { fit_colors<kChannels>(words, reach_, metric_, stride); });
      modulate({effort_.jitter * std::max(0.0f, (left - 0.2f) / 0.8f), round});
      if (settings_.progress) settings_.progress(pixels / (rounds + 1));
    }
    if (settings_.progress) settings_.progress(pixels - pixels / (rounds + 1) * rounds);
  }

 private:
  static constexpr FieldRange kColorFields = {field::kColors, field::kColors + 8};

  void seed() const {
    if (effort_.rounds == 0) {
      return sweep(grid_, kColorFields, [&](const Words& words) { seed_from_box<kChannels>(words, own_); });
    }
    sweep(grid_, kColorFields, [&](const Words& words) { seed_from_axis<kChannels>(words, reach_, metric_); });
    for (int i = 0; i < 2; ++i) {
      sweep(grid_, kColorFields, [&](const Words& words) { align_with_neighbours<kChannels>(words, metric_); });
    }
  }

  void modulate(Jitter jitter) const {
    const FieldRange changed = {field::kMode, grid_.first_source_field()};
    const bool forced = settings_.punchthrough == Punchthrough::Forced;
    if (grid_.word_width() == kWideWord) {
      sweep(grid_, changed, [&](const Words& words) HWY_ATTR {
        WideModulator modulator(words, board_);
        modulator.aim<kChannels>(rim_, metric_, jitter);
        modulator.choose(effort_.rounds == 0 ? 2 : 1);
      });
      sweep(grid_, changed, [&](const Words& words) { interpolate_gaps(words, board_); });
    } else if (forced || (settings_.punchthrough == Punchthrough::Allowed && effort_.rounds > 0)) {
      sweep(grid_, changed,
            [&](const Words& words) { modulate_with_punchthrough<kChannels>(words, own_, metric_, jitter, forced); });
    } else {
      sweep(grid_, changed, [&](const Words& words) { modulate_standard<kChannels>(words, own_, metric_, jitter); });
    }
  }

  const WordGrid& grid_;
  const EncodeSettings& settings_;
  Metric metric_;
  const Effort& effort_;
  Window own_ = Window::around(grid_, 0);
  Window rim_ = Window::around(grid_, 1);
  Window board_ = Window::around(grid_, Checkerboard::kMargin);
  Window reach_ = Window::reach(grid_);
};

}  // namespace

void encode_surface(const Image& image, int word_width, const EncodeSettings& settings, MutableBytes blocks) {
  const WordGrid grid(image.extent(), word_width);
  load_surface(image, grid);
  if (settings.weights[kAlphaChannel] > 0 && find_transparency(image) != Transparency::Opaque) {
    SurfaceEncoder<4>(grid, settings).run(image.extent().area());
  } else {
    SurfaceEncoder<3>(grid, settings).run(image.extent().area());
  }
  store_surface(grid, blocks);
}

}  // namespace texbake::HWY_NAMESPACE::pvr
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace texbake {

void pvrtc::encode(const Image& image, int word_width, const EncodeSettings& settings, MutableBytes blocks) {
  TEXBAKE_DISPATCH(pvr::encode_surface)(image, word_width, settings, blocks);
}

}  // namespace texbake
#endif
