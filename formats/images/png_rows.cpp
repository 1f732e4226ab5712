#include "images/png_rows.h"

#include <algorithm>

#include "deflate.h"
#include "images/png_filters.h"

namespace texbake {

const char* inflate_png_rows(Bytes compressed, bool has_zlib_header, const PngRows& rows, uint8_t* buffer,
                             bool& has_surplus) {
  Inflater inflater({&compressed, 1}, has_zlib_header);
  for (const PngRows::Run& run : rows.runs) {
    PngUnfilter unfilter(run.bytes, rows.pixel_bytes);
    const Buffer scratch(unfilter.buffer_size(1));
    const auto append = [&](int /*y*/, const uint8_t* row) {
      *buffer = 0;
      buffer = std::copy_n(row, run.bytes, buffer + 1);
    };
    for (size_t done = 0; done < run.count; done += unfilter.rows_per_group()) {
      const size_t count = std::min<size_t>(unfilter.rows_per_group(), run.count - done);
      if (!inflater.fill(scratch.bytes().subspan(PngUnfilter::kMargin, count * (run.bytes + 1))))
        return kCorruptPngData;
      if (!unfilter.run(scratch.data(), static_cast<int>(count), append)) return kUnknownPngFilter;
    }
  }
  const Inflater::End end = inflater.finish();
  has_surplus = end == Inflater::End::Surplus;
  return end == Inflater::End::Corrupt ? kCorruptPngData : nullptr;
}

}  // namespace texbake
