#include "texbake/formats/versions.h"

#include <fmt/core.h>
#include <zstd.h>

#include "source_hash.h"
#include "texbake/version.h"

#ifdef TEXBAKE_WITH_OPENEXR
#include <openexr.h>
#endif

namespace texbake {

std::string output_versions() {
  int major = 0;
  int minor = 0;
  int patch = 0;
#ifdef TEXBAKE_WITH_OPENEXR
  exr_get_library_version(&major, &minor, &patch, nullptr);
#endif
  return fmt::format(
      "texbake {} ({}), stb_image {}, libjpeg-turbo {}, libtiff {}, libwebp {}, OpenEXR {}.{}.{}, zstd {}", version(),
      kSourceHash, TEXBAKE_STB_IMAGE_HASH, TEXBAKE_JPEG_VERSION, TEXBAKE_TIFF_VERSION, TEXBAKE_WEBP_VERSION, major,
      minor, patch, ZSTD_versionString());
}

}  // namespace texbake
