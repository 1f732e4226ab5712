#include "codecs/pvrtc/word_grid.h"

#include <cstdlib>
#include <cstring>

namespace texbake::pvrtc {
namespace {

/// Vectors that are longer than a run read this far past its last field.
constexpr int kMaxLanes = 32;

struct Interval {
  int first;
  int last;
};

/// How much of a word's colour is left at a texel, out of `size`.
int share_along(int position, int size, int words) {
  return words == 1 ? size : std::max(0, size - std::abs(position - size / 2));
}

Window window_of(const WordGrid& grid, Interval across, Interval down) {
  const int width = grid.word_width();
  Window window = {{across.last - across.first + 1, down.last - down.first + 1}};
  window.taps.reserve(window.size.area());
  for (int y = down.first; y <= down.last; ++y) {
    for (int x = across.first; x <= across.last; ++x) {
      window.taps.push_back({
          .x = x,
          .y = y,
          .word = (y + kWordHeight) / kWordHeight * 3 + (x + width) / width,
          .texel = (y & (kWordHeight - 1)) * width + (x & (width - 1)),
          .share =
              share_along(x, width, grid.columns()) * (kWideWord / width) * share_along(y, kWordHeight, grid.rows()),
      });
    }
  }
  return window;
}

}  // namespace

WordGrid::WordGrid(Extent extent, int word_width)
    : WordGrid(extent, word_width, std::max(1, extent.height / kWordHeight)) {}

WordGrid::WordGrid(Extent extent, int word_width, int kept_rows)
    : words_{std::max(1, extent.width / word_width), std::max(1, extent.height / kWordHeight)},
      word_width_(word_width),
      kept_rows_(kept_rows),
      run_size_(field_count() * pitch() + kMaxLanes),
      values_(run_size_ * runs_in_row() * kept_rows * sizeof(int16_t)) {
  // Spare lanes must not compute with indeterminate values.
  if (run_length() < kMaxLanes) std::memset(values_.data(), 0, values_.size());
}

void WordGrid::wrap_run(int parity, int y, FieldRange changed) const {
  // Only the last odd word looks past the even run, and only the first even word before the odd one.
  const ptrdiff_t length = run_length();
  const ptrdiff_t copy = parity == 0 ? length : -1;
  const ptrdiff_t original = parity == 0 ? 0 : length - 1;
  int16_t* values = at(parity, y) + changed.first * pitch();
  for (int i = changed.first; i < changed.end; ++i, values += length + 2) values[copy] = values[original];
}

Window Window::around(const WordGrid& grid, int margin) {
  return window_of(grid, {-margin, grid.word_width() - 1 + margin}, {-margin, kWordHeight - 1 + margin});
}

Window Window::reach(const WordGrid& grid) {
  const auto along = [](int side, int words) {
    return words == 1 ? Interval{0, side - 1} : Interval{1 - side / 2, side + side / 2 - 1};
  };
  return window_of(grid, along(grid.word_width(), grid.columns()), along(kWordHeight, grid.rows()));
}

}  // namespace texbake::pvrtc
