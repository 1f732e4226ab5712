#include "lighting/radiance.h"

namespace texbake::lighting {

Image radiance_of(const LazyImage& face, const Conversion& conversion) {
  Conversion to_linear = conversion;
  to_linear.from.alpha = AlphaUse::Independent;
  to_linear.to = {.non_negative = conversion.from.non_negative};
  to_linear.type = SampleType::F32;
  return unscaled(convert(face, 3, face.type()), to_linear).whole();
}

}  // namespace texbake::lighting
