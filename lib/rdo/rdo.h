#pragma once

// Rate-distortion optimisation: a pass over finished blocks that lets them repeat bytes of earlier ones.

#include <memory>
#include <vector>

#include "texbake/codec.h"

namespace texbake::rdo {

class Part;

/// The parts of a codec's block, first to last. They have equal sizes.
using Parts = std::vector<std::shared_ptr<const Part>>;

using PartsOf = Parts (*)(const Codec&, const EncodeSettings&);

/// Makes the encoders of a family obey EncodeSettings::rdo. `hdr_parts_of` is for float images, if it takes any.
std::vector<Codec> with_rdo(std::vector<Codec> family, PartsOf parts_of, PartsOf hdr_parts_of = nullptr);

}  // namespace texbake::rdo
