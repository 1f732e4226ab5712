// Decodes with OpenEXR's C++ library what its C library cannot, or gets wrong: DWA, B44, and luminance with chroma.

#include "images/modules.h"
#include "images/readers.h"

#ifdef TEXBAKE_WITH_OPENEXR_CXX
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfIO.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfRgbaFile.h>

#include <Iex.h>
#include <array>

#include "texbake/threads.h"

namespace texbake {
namespace {

class MemoryStream : public Imf::IStream {
 public:
  explicit MemoryStream(Bytes file) : Imf::IStream("memory"), file_(file) {}

  bool read(char* destination, int count) override {
    if (count < 0 || position_ > file_.size() || static_cast<size_t>(count) > file_.size() - position_)
      throw Iex::InputExc("Early end of file.");
    std::copy_n(file_.data() + position_, count, destination);
    position_ += count;
    return position_ < file_.size();
  }
  uint64_t tellg() override { return position_; }
  void seekg(uint64_t position) override { position_ = position; }

 private:
  Bytes file_;
  uint64_t position_ = 0;
};

/// Each band opens the file for itself, so that the work runs on our threads and not on OpenEXR's.
void decode_band(Bytes file, const ExrSelection& selection, Image image, int first, int end) {
  MemoryStream stream(file);
  Imf::MultiPartInputFile parts(stream, /*numThreads=*/0, /*reconstructChunkOffsetTable=*/false);
  Imf::InputPart part(parts, selection.part);
  const Imath::Box2i window = part.header().dataWindow();
  Imf::FrameBuffer slices;
  for (size_t c = 0; c < selection.channels.size(); ++c) {
    // The library fills a channel that the file lacks with zeros.
    const std::string name = selection.channels[c].empty() ? "texbake's zeros" : selection.channels[c];
    slices.insert(name, Imf::Slice::Make(Imf::FLOAT, image.mutable_row<float>(0) + c, window, image.pixel_bytes(),
                                         image.pitch()));
  }
  part.setFrameBuffer(slices);
  part.readPixels(window.min.y + first, window.min.y + end - 1);
}

void decode_luminance_and_chroma(Bytes file, const std::string& layer, Image& image) {
  MemoryStream stream(file);
  Imf::RgbaInputFile input(stream, layer, /*numThreads=*/0);
  const Imath::Box2i window = input.dataWindow();
  std::vector<Imf::Rgba> row(image.width());
  input.setFrameBuffer(row.data() - window.min.x, 1, 0);
  for (int y = 0; y < image.height(); ++y) {
    input.readPixels(window.min.y + y);
    auto* samples = image.mutable_row<float>(y);
    for (const Imf::Rgba& pixel : row) {
      const std::array<float, 4> rgba = {pixel.r, pixel.g, pixel.b, pixel.a};
      samples = std::copy_n(rgba.begin(), image.channels(), samples);
    }
  }
}

}  // namespace

void texbake_decode_exr(Bytes file, const ExrSelection& selection, Image& image) try {
  if (selection.chroma_layer) {
    decode_luminance_and_chroma(file, *selection.chroma_layer, image);
    return;
  }
  constexpr int kTallestChunk = 256;
  parallel_for((image.height() + kTallestChunk - 1) / kTallestChunk, [&](size_t band) {
    const int first = static_cast<int>(band) * kTallestChunk;
    decode_band(file, selection, image, first, std::min(first + kTallestChunk, image.height()));
  });
} catch (const Iex::BaseExc&) {
  throw_damaged("EXR", "its image data is corrupt, or not of the size that its header states");
}

}  // namespace texbake
#else
void texbake::texbake_decode_exr(Bytes /*file*/, const ExrSelection& /*selection*/, Image& /*image*/) {
  throw_missing_library("DWA, B44 and luminance-chroma EXR", "OpenEXR's C++ library");
}
#endif
