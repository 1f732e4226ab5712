#include "containers/zstd_frames.h"

#include <fmt/core.h>
#include <zstd.h>

#include "texbake/error.h"
#include "texbake/formats/container.h"

namespace texbake {

bool zstd_may_fill(Bytes frames, size_t size) {
  constexpr size_t kBestRatio = 1 << 15;
  if (size > frames.size() * kBestRatio) return false;
  const size_t first_frame = ZSTD_findFrameCompressedSize(frames.data(), frames.size());
  if (ZSTD_isError(first_frame) != 0) return false;
  const auto stated_size = ZSTD_getFrameContentSize(frames.data(), frames.size());
  return stated_size == size || stated_size == ZSTD_CONTENTSIZE_UNKNOWN || first_frame < frames.size();
}

bool zstd_expand_exactly(Bytes frames, MutableBytes output) {
  return ZSTD_decompress(output.data(), output.size(), frames.data(), frames.size()) == output.size();
}

Buffer compress_with_zstd(Bytes bytes, int level) {
  const Buffer output(ZSTD_compressBound(bytes.size()));
  const size_t size = ZSTD_compress(output.data(), output.size(), bytes.data(), bytes.size(), level);
  if (ZSTD_isError(size) != 0) throw Error(fmt::format("zstd failed: {}", ZSTD_getErrorName(size)));
  return output.first(size);
}

}  // namespace texbake
