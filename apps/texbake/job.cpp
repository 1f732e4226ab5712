#include "job.h"

#include <fmt/core.h>

#include "files.h"
#include "progress_bar.h"
#include "texbake/metrics.h"

namespace texbake::cli {
namespace {

Texture encode_with_progress(const Prepared& prepared) {
  size_t pixels = 0;
  for (const Image& surface : prepared.surfaces) pixels += surface.extent().area();
  ProgressBar bar(pixels);
  return encode(prepared, [&bar](size_t done) { bar.advance(done); });
}

void check_gates(const Job& job, const Baked& baked) {
  const std::optional<double>& min_psnr = job.settings.min_psnr;
  if (min_psnr && *baked.psnr < *min_psnr) {
    throw GateError(
        fmt::format("PSNR is {:.2f} dB with {}, below --min-psnr {}, so {} was not written; raise -q or "
                    "use a codec with more bits",
                    *baked.psnr, baked.texture.codec().name, *min_psnr, job.output));
  }
}

}  // namespace

Baked bake_job(const Job& job, const Source& source, bool show_progress) {
  return about(job.subject(), [&] {
    const OutputChoice choice = choose_output(job.settings, source);
    for (const std::string& warning : choice.plan.warnings)
      fmt::print(stderr, "texbake: {}: {}\n", job.subject(), warning);
    const Prepared prepared = prepare(source, choice.plan);
    Baked baked = {choice.container, prepared, show_progress ? encode_with_progress(prepared) : encode(prepared)};
    if (job.measure || job.settings.min_psnr) baked.psnr = texture_psnr(prepared, baked.texture);
    check_gates(job, baked);
    return baked;
  });
}

size_t write_output(const Job& job, const Baked& baked) {
  return write_file(job.output, [&](const ByteSink& sink) {
    write_texture(baked.texture, baked.container, job.settings.write, sink);
  });
}

}  // namespace texbake::cli
