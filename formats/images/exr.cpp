// OpenEXR, through tinyexr.

#include <fmt/core.h>
#include <tinyexr.h>

#include <array>
#include <cstdlib>
#include <cstring>

#include "images/readers.h"
#include "texbake/error.h"
#include "texbake/formats/image_file.h"

namespace texbake {
namespace {

/// Owns what tinyexr allocates while it reads a file.
struct Decoding {
  Decoding() {
    InitEXRHeader(&header);
    InitEXRImage(&image);
  }
  Decoding(const Decoding&) = delete;
  Decoding& operator=(const Decoding&) = delete;
  ~Decoding() {
    FreeEXRImage(&image);
    FreeEXRHeader(&header);
    FreeEXRErrorMessage(message);
  }

  void check(int status) const {
    if (status == TINYEXR_SUCCESS) return;
    const std::string_view text = message != nullptr ? message : "it is truncated or corrupt";
    const std::string_view cause = text.substr(0, text.find_last_not_of(". \n") + 1);
    if (cause.find("ompression type") != std::string_view::npos) {
      throw_unsupported("EXR", "a compression other than none, RLE, ZIP or PIZ");
    }
    throw_damaged("EXR", cause);
  }

  EXRHeader header;
  EXRImage image;
  const char* message = nullptr;
};

/// The file's channel for each of the image's, or -1 for a blue that it lacks.
std::vector<int> choose_channels(const EXRHeader& header) {
  const auto find = [&](std::string_view name) {
    for (int i = 0; i < header.num_channels; ++i) {
      if (header.channels[i].name == name) return i;
    }
    return -1;
  };
  if (header.num_channels == 1) return {0};
  if (find("RY") >= 0) throw_unsupported("EXR", "luminance and chroma channels");
  std::vector<int> chosen = {find("R"), find("G"), find("B")};
  if (chosen[0] < 0 || chosen[1] < 0) chosen = {find("Y")};
  if (chosen[0] < 0) throw_unsupported("EXR", "layers or channels other than R, G, B, Y and A");
  if (find("A") >= 0) chosen.push_back(find("A"));
  return chosen;
}

void check_header(const EXRHeader& header, size_t file_size) {
  const auto& window = header.data_window;
  const int64_t width = int64_t{window.max_x} - window.min_x + 1;
  const int64_t height = int64_t{window.max_y} - window.min_y + 1;
  check_size_limits(width, height, SampleType::F32);
  if (header.tiled != 0) check_size_limits(header.tile_size_x, header.tile_size_y, SampleType::F32);
  // No EXR compression beats deflate's best ratio, and a sample takes at least two bytes.
  constexpr int64_t kMostSamplesPerByte = 1032 / 2;
  if (width * height * header.num_channels > kMostSamplesPerByte * static_cast<int64_t>(file_size))
    throw_truncated("EXR");
  for (int i = 0; i < header.num_channels; ++i) {
    if (header.channels[i].x_sampling != 1 || header.channels[i].y_sampling != 1)
      throw_unsupported("EXR", "subsampling");
  }
}

void interleave(unsigned char* const* planes, size_t stride, const std::vector<int>& channels, Image part) {
  for (int y = 0; y < part.height(); ++y) {
    for (size_t c = 0; c < channels.size(); ++c) {
      const float* source =
          channels[c] < 0 ? nullptr : reinterpret_cast<const float*>(planes[channels[c]]) + y * stride;
      float* samples = part.mutable_row<float>(y) + c;
      for (int x = 0; x < part.width(); ++x) samples[x * channels.size()] = source != nullptr ? source[x] : 0;
    }
  }
}

}  // namespace

std::optional<ImageSize> peek_exr_size(Bytes start) {
  Decoding exr;
  EXRVersion version;
  if (ParseEXRVersionFromMemory(&version, start.data(), start.size()) != TINYEXR_SUCCESS ||
      ParseEXRHeaderFromMemory(&exr.header, &version, start.data(), start.size(), &exr.message) != TINYEXR_SUCCESS) {
    return std::nullopt;
  }
  const auto side = [](int64_t first, int64_t last) {
    return static_cast<int>(std::clamp<int64_t>(last - first + 1, 0, INT_MAX));
  };
  const auto& window = exr.header.data_window;
  return ImageSize{{side(window.min_x, window.max_x), side(window.min_y, window.max_y)}, SampleType::F32};
}

Image read_exr(Bytes file) {
  Decoding exr;
  EXRVersion version;
  exr.check(ParseEXRVersionFromMemory(&version, file.data(), file.size()));
  if (version.multipart != 0 || version.non_image != 0) throw_unsupported("EXR", "several parts or deep data");
  exr.check(ParseEXRHeaderFromMemory(&exr.header, &version, file.data(), file.size(), &exr.message));
  check_header(exr.header, file.size());
  const std::vector<int> channels = choose_channels(exr.header);
  for (const int channel : channels) {
    if (channel < 0) continue;
    if (exr.header.pixel_types[channel] == TINYEXR_PIXELTYPE_UINT) throw_unsupported("EXR", "integer samples");
    exr.header.requested_pixel_types[channel] = TINYEXR_PIXELTYPE_FLOAT;
  }
  const int status = LoadEXRImageFromMemory(&exr.image, &exr.header, file.data(), file.size(), &exr.message);
  // On failure tinyexr frees the image, but leaves the pointers in it.
  if (status != TINYEXR_SUCCESS) InitEXRImage(&exr.image);
  exr.check(status);

  Image image({exr.image.width, exr.image.height}, static_cast<int>(channels.size()), SampleType::F32);
  if (exr.header.tiled == 0) interleave(exr.image.images, image.width(), channels, image);
  for (const EXRTile& tile : std::span(exr.image.tiles, exr.header.tiled != 0 ? exr.image.num_tiles : 0)) {
    const Extent size = {exr.header.tile_size_x, exr.header.tile_size_y};
    const int64_t left = int64_t{tile.offset_x} * size.width;
    const int64_t top = int64_t{tile.offset_y} * size.height;
    if (left < 0 || top < 0 || left + tile.width > image.width() || top + tile.height > image.height()) {
      throw_damaged("EXR", "a tile lies outside the image");
    }
    interleave(tile.images, size.width, channels, image.crop(left, top, {tile.width, tile.height}));
  }
  return image;
}

std::vector<uint8_t> write_exr(const Image& image) {
  const Image floats = convert(image, image.has_alpha_channel() ? 4 : 3, SampleType::F32);
  const int count = floats.channels();
  // The format lists channels by name: A, B, G, R.
  std::array<std::vector<float>, 4> planes;
  std::array<unsigned char*, 4> plane_pointers = {};
  std::array<EXRChannelInfo, 4> channels = {};
  for (int i = 0; i < count; ++i) {
    const int channel = count - 1 - i;
    planes[i].reserve(floats.extent().area());
    for (int y = 0; y < floats.height(); ++y) {
      for (int x = 0; x < floats.width(); ++x) planes[i].push_back(floats.row<float>(y)[x * count + channel]);
    }
    plane_pointers[i] = reinterpret_cast<unsigned char*>(planes[i].data());
    channels[i].name[0] = "RGBA"[channel];
  }
  std::array<int, 4> types;
  types.fill(TINYEXR_PIXELTYPE_FLOAT);

  EXRHeader header;
  InitEXRHeader(&header);
  header.num_channels = count;
  header.channels = channels.data();
  header.pixel_types = header.requested_pixel_types = types.data();
  header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;
  EXRImage output;
  InitEXRImage(&output);
  output.images = plane_pointers.data();
  output.width = floats.width();
  output.height = floats.height();
  output.num_channels = count;
  unsigned char* memory = nullptr;
  const size_t size = SaveEXRImageToMemory(&output, &header, &memory, nullptr);
  const Buffer file = Buffer::adopt(memory, size);
  return {file.data(), file.data() + size};
}

}  // namespace texbake
