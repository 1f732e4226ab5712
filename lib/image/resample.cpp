#include "image/resample.h"

#include <algorithm>

#include "image/convolve.h"
#include "image/halve.h"
#include "image/pass.h"
#include "image/row_reader.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

/// Steps made in one pass. Only the last is kept as floats; with more, bands would overlap too much.
constexpr size_t kStepsPerPass = 3;

bool rough_curve_will_do(SampleType source_type, const Meaning& meaning, SampleType result_type) {
  return meaning.srgb && source_type == SampleType::U8 && result_type == SampleType::U8;
}

using RowStep = void (*)(const Image& image, int y, const Meaning& meaning, int planes, float* row);

/// `step` makes one row of `kRowsRead`.
template <int kRowsRead>
RowMaker reading(const LazyImage& image, RowStep step, const Meaning& meaning, int planes) {
  return [=, reader = RowReader(image)](int y, float* row) mutable {
    const RowReader::Place place = reader.find(kRowsRead * y);
    step(place.rows, place.y / kRowsRead, meaning, planes, row);
  };
}

RowSource rows_of(std::span<const WeightedImage> terms, const Meaning& meaning, int planes) {
  const LazyImage& image = terms.front().image;
  if (terms.size() == 1) {
    return {reading<1>(image, unpack_row, meaning, planes),
            can_halve_bytes(image.type(), meaning) ? reading<2>(image, halve_bytes, meaning, planes) : nullptr};
  }
  std::vector<std::pair<RowMaker, float>> makers;
  makers.reserve(terms.size());
  for (const WeightedImage& term : terms)
    makers.emplace_back(reading<1>(term.image, unpack_row, meaning, planes), term.weight);
  const size_t count = planes * padded_width(image.width());
  return {[=, scratch = FloatArray(count)](int y, float* row) mutable {
    std::fill_n(row, count, 0.0f);
    for (const auto& [make_row, weight] : makers) {
      make_row(y, scratch.data());
      weighted_sum(std::array<const float*, 2>{row, scratch.data()}, std::array{1.0f, weight}.data(), count, row);
    }
  }};
}

}  // namespace

std::vector<LazyImage> resample(const LazyImage& source, const Conversion& conversion, std::span<const ScaleStep> steps,
                                const std::array<Wrap, 3>& wrap) {
  return resample(std::array{WeightedImage{source}}, conversion, steps, wrap);
}

std::vector<LazyImage> resample(std::span<const WeightedImage> terms, const Conversion& conversion,
                                std::span<const ScaleStep> steps, const std::array<Wrap, 3>& wrap) {
  const LazyImage& source = terms.front().image;
  const int planes = source.channels() - (conversion.drop_alpha && source.has_alpha_channel() ? 1 : 0);
  Meaning from = conversion.from;
  from.is_rough = rough_curve_will_do(source.type(), from, conversion.type);
  RowSource rows = rows_of(terms, from, planes);
  std::vector<LazyImage> results;
  while (results.size() < steps.size()) {
    const Extent source_size = results.empty() ? source.extent() : results.back().extent();
    std::vector<Scaling> scalings;
    for (const ScaleStep& step : steps.subspan(results.size(), std::min(kStepsPerPass, steps.size() - results.size())))
      scalings.emplace_back(scalings.empty() ? source_size : scalings.back().extent(), step.extent, step.filter,
                            step.border, wrap);
    const bool has_more = results.size() + scalings.size() < steps.size();
    const auto pass = std::make_shared<Pass>(std::move(rows), source_size, std::move(scalings),
                                             Pass::Form{conversion.to, planes, conversion.type}, has_more);
    for (LazyImage& result : pass->results()) results.push_back(std::move(result));
    rows = has_more ? pass->unrounded_rows() : RowSource();
  }
  return results;
}

Image reinterpret_values(const Image& source, const Meaning& from, const Meaning& to, SampleType type) {
  Image result(source.extent(), source.channels(), type);
  Meaning read_as = from;
  read_as.is_rough = (from.normal != NormalCoding::None && to.normal != NormalCoding::None) ||
                     rough_curve_will_do(source.type(), from, type);
  parallel_rows(source.width(), source.height(), [&](int first, int end) {
    for (int y = first; y < end; ++y) convert_row(source, y, read_as, to, result);
  });
  return result;
}

LazyImage reinterpret_values(const LazyImage& source, const Meaning& from, const Meaning& to, SampleType type) {
  return mapped(source, [=](const Image& rows) { return reinterpret_values(rows, from, to, type); });
}

}  // namespace texbake
