#include <array>
#include <memory>

#include "images/exr_context.h"
#include "texbake/formats/image_file.h"
#include "texbake/threads.h"

namespace texbake {
namespace {

constexpr std::array kChannelNames = {"R", "G", "B", "A"};

void write_header(const ExrContext& exr, Extent extent, int channels) {
  int part = 0;
  check_exr(exr_add_part(exr.get(), nullptr, EXR_STORAGE_SCANLINE, &part));
  check_exr(exr_initialize_required_attr_simple(exr.get(), part, extent.width, extent.height, EXR_COMPRESSION_ZIP));
  // We write images only to show what a texture holds, so speed counts for more than size.
  check_exr(exr_set_zip_compression_level(exr.get(), part, 1));
  for (const char* name : std::span(kChannelNames).first(channels))
    check_exr(exr_add_channel(exr.get(), part, name, EXR_PIXEL_FLOAT, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1));
  check_exr(exr_write_header(exr.get()));
}

/// Takes the rows of one chunk. Any thread may call it, since it writes nothing to the file.
std::vector<uint8_t> compress(const ExrContext& exr, const exr_chunk_info_t& chunk, const Image& floats) {
  exr_encode_pipeline_t pipeline = EXR_ENCODE_PIPELINE_INITIALIZER;
  const auto destroy = [&](exr_encode_pipeline_t* used) { exr_encoding_destroy(exr.get(), used); };
  const std::unique_ptr<exr_encode_pipeline_t, decltype(destroy)> guard(&pipeline, destroy);
  check_exr(exr_encoding_initialize(exr.get(), kExrPart, &chunk, &pipeline));
  // The file lists channels by name: A, B, G, R.
  const float* samples = floats.row<float>(0) + floats.channels();
  for (exr_coding_channel_info_t& channel : std::span(pipeline.channels, pipeline.channel_count)) {
    channel.encode_from_ptr = reinterpret_cast<const uint8_t*>(--samples);
    channel.user_pixel_stride = floats.pixel_bytes();
    channel.user_line_stride = static_cast<int32_t>(floats.pitch());
  }
  check_exr(exr_encoding_choose_default_routines(exr.get(), kExrPart, &pipeline));
  pipeline.yield_until_ready_fn = nullptr;
  pipeline.write_fn = nullptr;
  check_exr(exr_encoding_run(exr.get(), kExrPart, &pipeline));
  const auto* compressed = static_cast<const uint8_t*>(pipeline.compressed_buffer);
  return {compressed, compressed + pipeline.compressed_bytes};
}

void write_chunks(const ExrContext& exr, const Image& image, int channels) {
  int32_t rows = 0;
  check_exr(exr_get_scanlines_per_chunk(exr.get(), kExrPart, &rows));
  std::vector<std::vector<uint8_t>> chunks((image.height() + rows - 1) / rows);
  parallel_for(chunks.size(), [&](size_t i) {
    const int top = static_cast<int>(i) * rows;
    exr_chunk_info_t chunk;
    check_exr(exr_write_scanline_chunk_info(exr.get(), kExrPart, top, &chunk));
    chunks[i] =
        compress(exr, chunk, convert(image.crop(0, top, {chunk.width, chunk.height}), channels, SampleType::F32));
  });
  for (int i = 0; i < std::ssize(chunks); ++i) {
    const std::vector<uint8_t> chunk = std::move(chunks[i]);
    check_exr(exr_write_scanline_chunk(exr.get(), kExrPart, i * rows, chunk.data(), chunk.size()));
  }
}

}  // namespace

std::vector<uint8_t> write_exr(const Image& image) {
  const int channels = image.has_alpha_channel() ? 4 : 3;
  std::vector<uint8_t> file;
  {
    const ExrContext exr(file);
    write_header(exr, image.extent(), channels);
    write_chunks(exr, image, channels);
  }
  return file;
}

}  // namespace texbake
