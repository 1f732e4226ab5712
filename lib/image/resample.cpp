#include "image/resample.h"

#include <algorithm>
#include <deque>

#include "image/convolve.h"
#include "image/halve.h"
#include "image/row_stream.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

/// Steps made in one pass. Only the last is kept as floats; with more, bands would overlap too much.
constexpr size_t kStepsPerPass = 3;

/// Bands overlap by the filters' reach, so there are only enough of them to keep the threads busy.
int band_count(Extent source, Extent result) {
  constexpr size_t kMinBandPixels = 1 << 17;
  const size_t worthwhile = std::max(source.area(), result.area()) / kMinBandPixels;
  if (worthwhile <= 1 || thread_count() == 1) return 1;
  return std::min({static_cast<int>(worthwhile), 2 * thread_count(), result.height});
}

bool rough_curve_will_do(const Image& source, const Meaning& meaning, SampleType result_type) {
  return meaning.srgb && source.type() == SampleType::U8 && result_type == SampleType::U8;
}

/// Where a pass gets its rows.
struct RowSource {
  RowMaker rows;
  /// If set, the rows of the source at half its size, for less than it costs to make the whole ones.
  RowMaker halved_rows;
};

RowMaker scaled_rows(const Scaling& scaling, int planes, const RowSource& source) {
  if (source.halved_rows && scaling.averages_squares()) return source.halved_rows;
  const RowMaker rows = scaling.narrowing ? scaled_rows(*scaling.narrowing, planes, source) : source.rows;
  return [scaler = RowScaler(scaling, planes, rows)](int y, float* row) mutable { scaler.make_row(y, row); };
}

/// Consecutive steps that are made together, a band of rows at a time.
class Pass {
 public:
  Pass(RowSource source, std::span<const Scaling> scalings, const Meaning& meaning, std::span<Image> results)
      : source_(std::move(source)), scalings_(scalings), meaning_(meaning), results_(results) {}

  /// Fills the results. If `kept` is given, it also receives the last step's working rows.
  void run(float* kept) const {
    const Extent source = {scalings_.front().across.source_size, scalings_.front().down.source_size};
    const int bands = band_count(source, results_.back().extent());
    parallel_for(bands, [&](size_t band) { run_band(static_cast<int>(band), bands, kept); });
  }

 private:
  /// One step within one band, which stores the rows that fall to that band as they go by.
  struct Stage {
    RowMaker rows;
    Image& result;
    int first;
    std::vector<bool> stored;

    void make_row(int y, float* row, const Meaning& meaning) {
      rows(y, row);
      if (y < first || y - first >= std::ssize(stored) || stored[y - first]) return;
      pack_row(row, meaning, result, y);
      stored[y - first] = true;
    }
  };

  void run_band(int band, int bands, float* kept) const {
    const int planes = results_.front().channels();
    std::deque<Stage> stages;
    RowSource upstream = source_;
    for (size_t i = 0; i < scalings_.size(); ++i) {
      const int first = results_[i].height() * band / bands;
      const int end = results_[i].height() * (band + 1) / bands;
      stages.push_back(
          {scaled_rows(scalings_[i], planes, upstream), results_[i], first, std::vector<bool>(end - first)});
      upstream = {[this, &stage = stages.back()](int y, float* row) { stage.make_row(y, row, meaning_); }};
    }
    // The last stage draws nearly every row of the others through them.
    for (auto stage = stages.rbegin(); stage != stages.rend(); ++stage) {
      const size_t row_floats = planes * padded_width(stage->result.width());
      FloatArray scratch(row_floats);
      for (int y = stage->first; y - stage->first < std::ssize(stage->stored); ++y) {
        if (stage->stored[y - stage->first]) continue;
        const bool keep = kept != nullptr && stage == stages.rbegin();
        stage->make_row(y, keep ? kept + y * row_floats : scratch.data(), meaning_);
      }
    }
  }

  RowSource source_;
  std::span<const Scaling> scalings_;
  Meaning meaning_;
  std::span<Image> results_;
};

RowSource rows_of(std::span<const WeightedImage> terms, const Meaning& meaning, int planes) {
  if (terms.size() == 1) {
    const Image& image = terms[0].image;
    RowSource source = {[=](int y, float* row) { unpack_row(image, y, meaning, planes, row); }};
    if (can_halve_bytes(image, meaning))
      source.halved_rows = [=](int y, float* row) { halve_bytes(image, y, meaning, planes, row); };
    return source;
  }
  const size_t count = planes * padded_width(terms[0].image.width());
  // Each band works with its own copy of this function, and so of its scratch row.
  return {[=, scratch = FloatArray(count)](int y, float* row) mutable {
    std::fill_n(row, count, 0.0f);
    for (const WeightedImage& term : terms) {
      unpack_row(term.image, y, meaning, planes, scratch.data());
      weighted_sum(std::array<const float*, 2>{row, scratch.data()}, std::array{1.0f, term.weight}.data(), count, row);
    }
  }};
}

}  // namespace

std::vector<Image> resample(const Image& source, const Conversion& conversion, std::span<const ScaleStep> steps,
                            const std::array<Wrap, 3>& wrap) {
  return resample(std::array{WeightedImage{source}}, conversion, steps, wrap);
}

std::vector<Image> resample(std::span<const WeightedImage> terms, const Conversion& conversion,
                            std::span<const ScaleStep> steps, const std::array<Wrap, 3>& wrap) {
  const Image& source = terms.front().image;
  const int planes = source.channels() - (conversion.drop_alpha && source.has_alpha_channel() ? 1 : 0);
  std::vector<Scaling> scalings;
  std::vector<Image> results;
  for (const ScaleStep& step : steps) {
    scalings.emplace_back(results.empty() ? source.extent() : results.back().extent(), step.extent, step.filter,
                          step.border, wrap);
    results.emplace_back(step.extent, planes, conversion.type);
  }
  Meaning from = conversion.from;
  from.is_rough = rough_curve_will_do(source, from, conversion.type);
  RowSource rows = rows_of(terms, from, planes);
  for (size_t first = 0; first < steps.size(); first += kStepsPerPass) {
    const size_t count = std::min(kStepsPerPass, steps.size() - first);
    const Pass pass(rows, std::span(scalings).subspan(first, count), conversion.to,
                    std::span(results).subspan(first, count));
    const Extent last = steps[first + count - 1].extent;
    const size_t row_floats = planes * padded_width(last.width);
    const Buffer kept = first + count < steps.size() ? Buffer(row_floats * last.height * sizeof(float)) : Buffer();
    pass.run(reinterpret_cast<float*>(kept.data()));
    rows = {[kept, row_floats](int y, float* row) {
      std::copy_n(reinterpret_cast<const float*>(kept.data()) + y * row_floats, row_floats, row);
    }};
  }
  return results;
}

Image reinterpret_values(const Image& source, const Meaning& from, const Meaning& to, SampleType type) {
  Image result(source.extent(), source.channels(), type);
  Meaning read_as = from;
  read_as.is_rough =
      (from.normal != NormalCoding::None && to.normal != NormalCoding::None) || rough_curve_will_do(source, from, type);
  parallel_rows(source.width(), source.height(), [&](int first, int end) {
    for (int y = first; y < end; ++y) convert_row(source, y, read_as, to, result);
  });
  return result;
}

}  // namespace texbake
