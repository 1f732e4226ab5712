#include "texbake/formats/versions.h"

#include <fmt/core.h>
#include <zstd.h>

#include "source_hash.h"
#include "texbake/version.h"

namespace texbake {

std::string output_versions() {
  return fmt::format("texbake {} ({}), libastcenc {}, zstd {}", version(), kSourceHash, TEXBAKE_ASTCENC_VERSION,
                     ZSTD_versionString());
}

}  // namespace texbake
