#pragma once

// What a plan has to say of a source that does not suit its role or its codec.

#include <vector>

#include "texbake/facts.h"

namespace texbake {

bool is_tangent_space(const StrayNormals& strays);
/// Throws Error if X and Y alone cannot stand for the vectors.
void check_tangent_space(const StrayNormals& strays);

/// Each names its file, unless there is only one.
std::vector<Diagnostic> warnings_of_readers(const Facts& facts);

void warn_of_floats(FloatRange range, const Codec& codec, std::vector<Diagnostic>& warnings);
void warn_of_transcoder_limits(const Codec& codec, const Shape& shape, std::vector<Diagnostic>& warnings);
Diagnostic normal_map_as_color();

}  // namespace texbake
