// Fits colours and weights in turn, over the whole surface, because every word's colours overlap its neighbours'.

#include "codecs/pvrtc/pvrtc_effort.h"
#include "codecs/pvrtc/word_grid.h"
#include "simd/dispatch.h"
#include "texbake/threads.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "codecs/pvrtc/pvrtc_encoder.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "codecs/pvrtc/colors-inl.h"
#include "codecs/pvrtc/modulation-inl.h"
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

void visit_row(const WordGrid& grid, int y, const Step& step, bool changes_grid = true) {
  for (int parity = 0; parity < grid.runs_in_row(); ++parity) {
    for (int x = parity; x < grid.columns(); x += 2 * kLanes) step(Words(grid, x, y));
    if (changes_grid) grid.wrap_run(parity, y);
  }
}

/// Visits the even rows and then the odd ones. No two words that are visited at once are neighbours, so the result
/// does not depend on threads or lanes.
void sweep(const WordGrid& grid, const Step& step) {
  for (int parity = 0; parity < std::min(2, grid.rows()); ++parity) {
    for_bands(grid, std::max(1, grid.rows() / 2), [&](int first, int end) {
      for (int i = first; i < end; ++i) visit_row(grid, 2 * i + parity, step);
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
      visit_row(grid, y, [&](const Words& words) { load_words(words, rows.data(), pitch); });
    }
  });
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
      sweep(grid_, find_locked);
      sweep(grid_, find_reach_of_locked);
    }
    const int rounds = effort_.rounds;
    const Window window = 0 == 0 ? own_ : Window::centred(grid_, int(0));
    sweep(grid_, [&](const Words& words) { seed_colors<kChannels>(words, window, 0 != 0); });
    modulate(rounds == 0 ? 2 : 1, 0.0f > 0);
    for (int round = 0; round < rounds; ++round) {
      const float t = float(round + 1) / float(rounds);
      const float left = std::max(0.0f, 1 - t / 0.8f);
      const Move move = {.stride = 1 + (1.5f - 1) * std::min(1.0f, (1 - t) * 4), .heat = 2.5f * left, .seed = round};
      sweep(grid_, [&](const Words& words) { fit_colors<kChannels>(words, reach_, metric_, move); });
      modulate(int(1), t < 0.0f);
    }
    if (settings_.progress) settings_.progress(pixels);
  }

 private:
  void modulate(int passes, bool standard_only) const {
    if (grid_.word_width() == kNarrowWord) {
      const Punchthrough rule = standard_only ? Punchthrough::Unused : settings_.punchthrough;
      return sweep(grid_, [&](const Words& words) { modulate_narrow<kChannels>(words, own_, metric_, rule); });
    }
    sweep(grid_, [&](const Words& words) HWY_ATTR {
      WideModulator modulator(words, board_);
      modulator.aim<kChannels>(rim_, metric_);
      modulator.choose(passes);
    });
    sweep(grid_, [&](const Words& words) { interpolate_gaps(words, board_); });
  }

  const WordGrid& grid_;
  const EncodeSettings& settings_;
  Metric metric_;
  const Effort& effort_;
  Window own_ = Window::around(grid_, 0);
  Window rim_ = Window::around(grid_, 1);
  Window board_ = Window::around(grid_, Checkerboard::kMargin);
  Window reach_ = Window::centred(grid_, 3);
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
  for_bands(grid, grid.rows(), [&](int first, int end) {
    const Step store = [&](const Words& words) { store_words(words, grid, blocks); };
    for (int y = first; y < end; ++y) visit_row(grid, y, store, false);
  });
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
