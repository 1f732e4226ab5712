#include "image/alpha_part.h"

#include "image/channels.h"

namespace texbake {

namespace {

constexpr Picks kAlphaAsGrey = {Pick::Alpha, Pick::Alpha, Pick::Alpha};

Image with_alpha_below(const Image& image, int height) {
  const Image result({image.width(), height}, image.is_grey() ? 1 : 3, image.type());
  const auto put = [&](const Image& rows, const Picks& picks, int y) {
    Image place = result.crop(0, y, rows.extent());
    copy_channels(rows, picks, place);
  };
  put(image, kSameChannels, 0);
  if (height >= 2 * image.height()) put(image, kAlphaAsGrey, height - image.height());
  if (height > 2 * image.height())
    put(image.crop(0, image.height() - 1, {image.width(), 1}), kSameChannels, image.height());
  return result;
}

}  // namespace

LazyImage alpha_part(const LazyImage& image, AlphaPart part, int height) {
  if (part == AlphaPart::Together) return image;
  if (part == AlphaPart::Below) return with_alpha_below(image.whole(), height);
  return mapped(image, [part](const Image& rows) {
    return select_channels(rows, rows.is_grey() ? 1 : 3, part == AlphaPart::AlphaOnly ? kAlphaAsGrey : kSameChannels);
  });
}

}  // namespace texbake
