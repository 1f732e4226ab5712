// WebP, through libwebp. Of an animation, the first frame.

#include "images/readers.h"

#ifdef TEXBAKE_WITH_WEBP
#include <webp/decode.h>
#include <webp/demux.h>

#include <memory>
#include <new>

namespace texbake {
namespace {

constexpr std::string_view kKind = "WebP";

void check(VP8StatusCode status) {
  if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
  if (status == VP8_STATUS_NOT_ENOUGH_DATA) throw_truncated(kKind);
  if (status != VP8_STATUS_OK) throw_damaged(kKind, "its header or image data is corrupt");
}

WebPBitstreamFeatures features_of(Bytes start) {
  WebPBitstreamFeatures features = {};
  check(WebPGetFeatures(start.data(), start.size(), &features));
  check_size_limits(features.width, features.height, SampleType::U8);
  return features;
}

void decode_into(Image image, Bytes data) {
  WebPDecoderConfig config;
  if (WebPInitDecoderConfig(&config) == 0) throw_missing_library(kKind, "a matching libwebp");
  config.output.colorspace = image.has_alpha_channel() ? MODE_RGBA : MODE_RGB;
  config.output.is_external_memory = 1;
  config.output.u.RGBA = {image.mutable_row(0), static_cast<int>(image.pitch()),
                          image.pitch() * (image.height() - 1) + image.row_bytes()};
  check(WebPDecode(data.data(), data.size(), &config));
}

/// What the frame leaves uncovered is transparent.
SourceImage first_frame(Bytes file, Extent canvas) {
  const WebPData data = {file.data(), file.size()};
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> frames(WebPDemux(&data), WebPDemuxDelete);
  WebPIterator frame;
  if (frames == nullptr || WebPDemuxGetFrame(frames.get(), 1, &frame) == 0)
    throw_damaged(kKind, "it is truncated, or its frames are corrupt");
  SourceImage source = {Image(canvas, 4, SampleType::U8)};
  std::fill_n(source.image.mutable_row(0), source.image.pitch() * canvas.height, 0);
  decode_into(source.image.crop(frame.x_offset, frame.y_offset, {frame.width, frame.height}),
              {frame.fragment.bytes, frame.fragment.size});
  if (frame.num_frames > 1) source.warnings.push_back(only_first_read(kKind, "frame"));
  return source;
}

}  // namespace

ImageSize peek_webp_size(Bytes start) {
  const WebPBitstreamFeatures features = features_of(start);
  return {{features.width, features.height}};
}

SourceImage read_webp(Bytes file, const ReadOptions& /*options*/) {
  const WebPBitstreamFeatures features = features_of(file);
  const Extent extent = {features.width, features.height};
  if (features.has_animation != 0) return first_frame(file, extent);
  const Image image(extent, features.has_alpha != 0 ? 4 : 3, SampleType::U8);
  decode_into(image, file);
  return {image};
}

}  // namespace texbake
#else
namespace texbake {

ImageSize peek_webp_size(Bytes /*start*/) { throw_missing_library("WebP", "libwebp"); }
SourceImage read_webp(Bytes /*file*/, const ReadOptions& /*options*/) { throw_missing_library("WebP", "libwebp"); }

}  // namespace texbake
#endif
