#include "image/pass.h"

#include <algorithm>
#include <deque>

#include "image/geometry.h"
#include "texbake/streaming.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

/// Smaller results are kept whole, so that several targets, or a measurement, need not filter them again.
constexpr size_t kMostPixelsKept = size_t{1} << 19;

size_t band_count(Extent source, const std::vector<Scaling>& scalings) {
  // A halving then gives one band for the encoder.
  const size_t by_size = std::max(source.area() / 4, scalings.front().extent().area()) / kBandPixels;
  // Rows within the filters' reach of a band's edge are made by both bands, so bands are many times that tall.
  constexpr double kHeightInReaches = 12;
  double reach = 0;
  for (const Scaling& scaling : scalings) {
    const AxisFilter& down = scaling.down;
    reach += std::max(0.0, 1.0 * down.taps / down.source_size - 1.0 / down.size);
  }
  const double by_overlap = reach > 0 ? std::max(1 / (kHeightInReaches * reach), 1.0 * thread_count()) : kMaxSide;
  const size_t most = std::min(static_cast<int>(std::min<double>(by_overlap, kMaxSide)), scalings.back().down.size);
  return std::clamp<size_t>(by_size, 1, most);
}

RowMaker scaled_rows(const Scaling& scaling, int planes, const RowSource& source) {
  if (source.halved_rows && scaling.averages_squares()) return source.halved_rows;
  const RowMaker rows = scaling.narrowing ? scaled_rows(*scaling.narrowing, planes, source) : source.rows;
  return [scaler = RowScaler(scaling, planes, rows)](int y, float* row) mutable { scaler.make_row(y, row); };
}

/// One step within one band, which stores the rows that fall to that band as they go by.
struct Stage {
  RowMaker rows;
  Image piece;
  int first;
  std::vector<bool> stored;

  void make_row(int y, float* row, const Meaning& meaning) {
    rows(y, row);
    if (y < first || y - first >= std::ssize(stored) || stored[y - first]) return;
    pack_row(row, meaning, piece, y - first);
    stored[y - first] = true;
  }
};

}  // namespace

Pass::Pass(RowSource source, Extent source_size, std::vector<Scaling> scalings, const Form& form, bool feeds_another)
    : source_(std::move(source)),
      scalings_(std::move(scalings)),
      form_(form),
      bands_(band_count(source_size, scalings_)) {
  const Extent last = scalings_.back().extent();
  if (feeds_another) unrounded_ = Buffer(form.channels * padded_width(last.width) * last.height * sizeof(float));
}

/// Bands begin at whole rows of the last step, so that halvings by a box need no row twice.
int Pass::first_row(size_t step, size_t band) const {
  const int64_t last_height = scalings_.back().down.size;
  const auto in_last = static_cast<int64_t>(last_height * band / bands_.size());
  return static_cast<int>(in_last * scalings_[step].down.size / last_height);
}

size_t Pass::band_with(size_t step, int y) const {
  size_t band = static_cast<size_t>(y) * bands_.size() / scalings_[step].down.size;
  while (first_row(step, band + 1) <= y) ++band;
  while (first_row(step, band) > y) --band;
  return band;
}

void Pass::make_band(size_t band) {
  std::deque<Stage> stages;
  RowSource upstream = source_;
  for (size_t step = 0; step < scalings_.size(); ++step) {
    const int first = first_row(step, band);
    const int count = first_row(step, band + 1) - first;
    stages.push_back({scaled_rows(scalings_[step], form_.channels, upstream),
                      count > 0 ? Image({scalings_[step].across.size, count}, form_.channels, form_.type) : Image(),
                      first, std::vector<bool>(count)});
    upstream = {[this, &stage = stages.back()](int y, float* row) { stage.make_row(y, row, form_.meaning); }};
  }
  Band& state = bands_[band];
  // Another thread may be reading the unrounded rows of a band that is being made again.
  auto* const unrounded = state.was_made ? nullptr : reinterpret_cast<float*>(unrounded_.data());
  // The last stage draws nearly every row of the others through them.
  for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
    const size_t row_floats = form_.channels * padded_width(stage->piece.width());
    FloatArray scratch(row_floats);
    for (int y = stage->first; y - stage->first < std::ssize(stage->stored); ++y) {
      if (stage->stored[y - stage->first]) continue;
      const bool keep = unrounded != nullptr && stage == stages.rbegin();
      stage->make_row(y, keep ? unrounded + y * row_floats : scratch.data(), form_.meaning);
    }
  }
  state.pieces.resize(stages.size());
  state.rows_taken.assign(stages.size(), 0);
  for (size_t step = 0; step < stages.size(); ++step) state.pieces[step] = stages[step].piece;
  state.was_made = true;
}

/// Returns the band made. While another thread is making it, this one makes one of the next instead of idling.
std::unique_lock<std::mutex> Pass::lock_band(size_t band) {
  std::unique_lock lock(bands_[band].mutex, std::try_to_lock);
  if (!lock) {
    for (size_t next = band + 1; next < std::min(bands_.size(), band + 1 + thread_count()); ++next) {
      const std::unique_lock other(bands_[next].mutex, std::try_to_lock);
      if (!other || bands_[next].was_made) continue;
      make_band(next);
      break;
    }
    lock.lock();
  }
  if (!bands_[band].was_made) make_band(band);
  return lock;
}

Image Pass::take_rows(size_t step, size_t band, int first, int end) {
  const std::unique_lock lock = lock_band(band);
  Band& state = bands_[band];
  if (state.pieces[step].height() == 0) make_band(band);
  const Image piece = state.pieces[step];
  state.rows_taken[step] += end - first;
  if (state.rows_taken[step] >= piece.height() && scalings_[step].extent().area() > kMostPixelsKept)
    state.pieces[step] = {};
  return piece.crop(0, first - first_row(step, band), {piece.width(), end - first});
}

Image Pass::rows_of(size_t step, int first, int end) {
  Image joined;
  for (int y = first; y < end;) {
    const size_t band = band_with(step, y);
    const Image rows = take_rows(step, band, y, std::min(end, first_row(step, band + 1)));
    if (rows.height() == end - first) return rows;
    if (y == first) joined = Image({rows.width(), end - first}, rows.channels(), rows.type());
    paste_rows(rows, joined, y - first);
    y += rows.height();
  }
  return joined;
}

std::vector<LazyImage> Pass::results() {
  std::vector<LazyImage> images;
  images.reserve(scalings_.size());
  for (size_t step = 0; step < scalings_.size(); ++step) {
    images.emplace_back(
        scalings_[step].extent(), form_.channels, form_.type,
        [pass = shared_from_this(), step](int first, int end) { return pass->rows_of(step, first, end); });
  }
  return images;
}

RowSource Pass::unrounded_rows() {
  const size_t last = scalings_.size() - 1;
  const size_t row_floats = form_.channels * padded_width(scalings_[last].across.size);
  return {[pass = shared_from_this(), last, row_floats, made = SIZE_MAX](int y, float* row) mutable {
    const size_t band = pass->band_with(last, y);
    if (band != made) pass->lock_band(band).unlock();
    made = band;
    std::copy_n(reinterpret_cast<const float*>(pass->unrounded_.data()) + y * row_floats, row_floats, row);
  }};
}

}  // namespace texbake
