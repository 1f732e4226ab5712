#pragma once

// Work is pulled through a bake a band of rows at a time. So the encoder can start while the file is still being
// decoded, each band stays in the cache from step to step, and no step needs a full-size image of its own.

#include <functional>
#include <memory>
#include <vector>

#include "texbake/diagnostic.h"
#include "texbake/image.h"

namespace texbake {

/// A decoder that fills an image from the top down, on the threads that ask it for rows. Any number may.
class RowFeed {
 public:
  virtual ~RowFeed() = default;

  /// Returns once the rows before `end` are in place, and for the last row once the file is known to be sound. Throws
  /// Error, to every caller, if it is not.
  virtual void await(int end) = 0;
  /// Does the part of decoding that only one thread can, as far as it goes, so that it never waits for the rest.
  virtual void run_ahead() = 0;
  /// Empty until the last row is in place.
  virtual std::vector<Diagnostic> warnings() const = 0;
};

/// An image whose rows are made, or waited for, only when they are asked for. Any number of threads may ask.
class LazyImage {
 public:
  using RowMaker = std::function<Image(int first, int end)>;

  LazyImage() = default;
  LazyImage(Image ready);
  /// `storage` is what the feed fills.
  LazyImage(Image storage, std::shared_ptr<RowFeed> feed);
  LazyImage(Extent extent, int channels, SampleType type, RowMaker make);

  Extent extent() const { return extent_; }
  int width() const { return extent_.width; }
  int height() const { return extent_.height; }
  int channels() const { return channels_; }
  SampleType type() const { return type_; }
  bool has_alpha_channel() const { return channels_ % 2 == 0; }
  bool is_grey() const { return channels_ <= 2; }

  /// Null unless the pixels are all there already.
  const Image* ready() const { return make_ || feed_ ? nullptr : &storage_; }
  /// Null unless the pixels come straight from a decoder.
  RowFeed* feed() const { return feed_.get(); }

  Image rows(int first, int end) const;
  /// On the thread pool.
  Image whole() const;

 private:
  Extent extent_;
  int channels_ = 0;
  SampleType type_ = SampleType::U8;
  Image storage_;
  std::shared_ptr<RowFeed> feed_;
  std::shared_ptr<const RowMaker> make_;
};

/// Applies a step in which each row depends only on itself, and the result's kind only on the source's.
LazyImage mapped(const LazyImage& image, std::function<Image(const Image& rows)> step);

// As for an Image.

LazyImage convert(const LazyImage& image, int channels, SampleType type);
LazyImage for_display(const LazyImage& image, float stops = 0);
Transparency find_transparency(const LazyImage& image);

}  // namespace texbake
