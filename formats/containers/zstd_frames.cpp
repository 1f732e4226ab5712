#include "containers/zstd_frames.h"

#include <fmt/core.h>
#include <zstd.h>

#include <memory>
#include <new>

#include "texbake/error.h"
#include "texbake/formats/container.h"
#include "texbake/threads.h"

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
  const auto checked = [](size_t result) {
    if (ZSTD_isError(result) != 0) throw Error(fmt::format("zstd failed: {}", ZSTD_getErrorName(result)));
    return result;
  };
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (context == nullptr) throw std::bad_alloc();
  const auto set = [&](ZSTD_cParameter parameter, int value) {
    checked(ZSTD_CCtx_setParameter(context.get(), parameter, value));
  };
  set(ZSTD_c_compressionLevel, level);
  // Some loaders read only a level's first frame, and only zstd's own threads can share the work on one frame. From one
  // worker up, the bytes depend on the size of the jobs and not on how many run at once.
  constexpr size_t kJobBytes = size_t{4} << 20;
  if (bytes.size() > kJobBytes) {
    set(ZSTD_c_nbWorkers, static_cast<int>(std::min<size_t>(thread_count(), bytes.size() / kJobBytes + 1)));
    set(ZSTD_c_jobSize, kJobBytes);
  }
  const Buffer output(ZSTD_compressBound(bytes.size()));
  const size_t size = checked(ZSTD_compress2(context.get(), output.data(), output.size(), bytes.data(), bytes.size()));
  return output.first(size);
}

}  // namespace texbake
