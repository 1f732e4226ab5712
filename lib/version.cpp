#include "texbake/version.h"

namespace texbake {

std::string_view version() { return TEXBAKE_VERSION; }

}  // namespace texbake
