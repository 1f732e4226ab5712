#include "texbake/lazy_image.h"

#include <algorithm>
#include <atomic>

#include "image/geometry.h"
#include "texbake/streaming.h"
#include "texbake/threads.h"

namespace texbake {

LazyImage::LazyImage(Image ready) : LazyImage(std::move(ready), nullptr) {}

LazyImage::LazyImage(Image storage, std::shared_ptr<RowFeed> feed)
    : extent_(storage.extent()),
      channels_(storage.channels()),
      type_(storage.type()),
      storage_(std::move(storage)),
      feed_(std::move(feed)) {}

LazyImage::LazyImage(Extent extent, int channels, SampleType type, RowMaker make)
    : extent_(extent), channels_(channels), type_(type), make_(std::make_shared<RowMaker>(std::move(make))) {}

Image LazyImage::rows(int first, int end) const {
  if (make_) return (*make_)(first, end);
  if (feed_) feed_->await(end);
  return storage_.crop(0, first, {width(), end - first});
}

Image LazyImage::whole() const {
  if (extent_.area() <= kBandPixels && !ready()) return rows(0, height());
  if (feed_) while_feeding(*feed_, [&] { feed_->await(height()); });
  if (!make_) return storage_;
  Image image(extent_, channels_, type_);
  const int band = std::max(8, static_cast<int>(kBandPixels / width()) / 8 * 8);
  parallel_in_order((height() + band - 1) / band, [&](size_t i) {
    const int first = static_cast<int>(i) * band;
    paste_rows(rows(first, std::min(height(), first + band)), image, first);
  });
  return image;
}

LazyImage mapped(const LazyImage& image, std::function<Image(const Image&)> step) {
  if (image.ready() != nullptr && image.extent().area() <= kBandPixels) return step(*image.ready());
  // One black pixel shows what kind of image the step makes, and whether it leaves this kind alone.
  Image pixel({1, 1}, image.channels(), image.type());
  std::fill_n(pixel.mutable_row(0), pixel.row_bytes(), 0);
  const Image sample = step(pixel);
  if (sample.row(0) == pixel.row(0)) return image;
  return {image.extent(), sample.channels(), sample.type(),
          [image, step = std::move(step)](int first, int end) { return step(image.rows(first, end)); }};
}

LazyImage convert(const LazyImage& image, int channels, SampleType type) {
  if (channels == image.channels() && type == image.type()) return image;
  return mapped(image, [=](const Image& rows) { return convert(rows, channels, type); });
}

LazyImage for_display(const LazyImage& image, float stops) {
  return mapped(image, [=](const Image& rows) { return for_display(rows, stops); });
}

Transparency find_transparency(const LazyImage& image) {
  if (!image.has_alpha_channel()) return Transparency::Opaque;
  std::atomic<bool> cutout = false;
  std::atomic<bool> smooth = false;
  parallel_rows(image.width(), image.height(), [&](int first, int end) {
    const Transparency band = smooth ? Transparency::Smooth : find_transparency(image.rows(first, end));
    if (band != Transparency::Opaque) (band == Transparency::Smooth ? smooth : cutout) = true;
  });
  if (smooth) return Transparency::Smooth;
  return cutout ? Transparency::Cutout : Transparency::Opaque;
}

void while_feeding(RowFeed& feed, const std::function<void()>& work) {
  if (thread_count() == 1) return work();
  parallel_for(2, [&](size_t i) { i == 0 ? feed.run_ahead() : work(); });
}

}  // namespace texbake
