#pragma once

// Consecutive steps of a resampling that are made together, a band of rows at a time, when their rows are asked for.

#include <memory>
#include <mutex>
#include <vector>

#include "image/row_stream.h"
#include "texbake/lazy_image.h"

namespace texbake {

/// Where a pass gets its rows. Each band works with its own copy.
struct RowSource {
  RowMaker rows;
  /// If set, the rows of the source at half its size, for less than it costs to make the whole ones.
  RowMaker halved_rows;
};

class Pass : public std::enable_shared_from_this<Pass> {
 public:
  /// How the results are stored.
  struct Form {
    Meaning meaning;
    int channels;
    SampleType type;
  };

  /// `feeds_another` keeps the last step's unrounded rows.
  Pass(RowSource source, Extent source_size, std::vector<Scaling> scalings, const Form& form, bool feeds_another);

  /// One for each step.
  std::vector<LazyImage> results();
  RowSource unrounded_rows();

 private:
  struct Band {
    std::mutex mutex;
    bool was_made = false;
    /// For each step. A large result's pieces are let go once all their rows have been taken.
    std::vector<Image> pieces;
    std::vector<int> rows_taken;
  };

  int first_row(size_t step, size_t band) const;
  size_t band_with(size_t step, int y) const;
  std::unique_lock<std::mutex> lock_band(size_t band);
  void make_band(size_t band);
  Image take_rows(size_t step, size_t band, int first, int end);
  Image rows_of(size_t step, int first, int end);

  RowSource source_;
  std::vector<Scaling> scalings_;
  Form form_;
  std::vector<Band> bands_;
  Buffer unrounded_;
};

}  // namespace texbake
