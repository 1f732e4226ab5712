#include "surfaces.h"

#include "texbake/threads.h"

namespace texbake {

void encode_surfaces(const Output& output, std::span<const SurfaceJob> jobs, const ProgressCallback& progress) {
  EncodeSettings settings = output.encoding;
  settings.progress = progress;
  const auto encode_job = [&](size_t i) { output.texture.codec().encode(jobs[i].pixels, settings, jobs[i].blocks); };
  // Starting the pool takes longer than encoding an icon and its mipmaps.
  constexpr size_t kTinyTextureBytes = 2048;
  if (output.texture.byte_size() <= kTinyTextureBytes) {
    for (size_t i = 0; i < jobs.size(); ++i) encode_job(i);
  } else {
    parallel_for(jobs.size(), encode_job);
  }
}

}  // namespace texbake
