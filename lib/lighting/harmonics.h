#pragma once

#include "texbake/lighting.h"
#include "texbake/source.h"

namespace texbake::lighting {

/// Of the source's top level, which must have pixels. Throws Error unless it is one opaque cube.
IrradianceHarmonics irradiance_of(const Source& source, float exposure);

}  // namespace texbake::lighting
