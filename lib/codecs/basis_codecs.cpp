#include "codecs/etc1s/etc1s.h"
#include "codecs/families.h"
#include "codecs/uastc/uastc.h"

namespace texbake {

std::vector<Codec> basis_codecs() { return {uastc::codec(), etc1s::codec()}; }

}  // namespace texbake
