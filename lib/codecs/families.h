#pragma once

#include <vector>

#include "texbake/codec.h"

namespace texbake {

// Each family's folder describes its own codecs, and registry.cpp lists the families.

std::vector<Codec> bc_codecs();
std::vector<Codec> etc_codecs();
std::vector<Codec> bptc_codecs();
std::vector<Codec> astc_codecs();
std::vector<Codec> pvrtc_codecs();
std::vector<Codec> plain_codecs();

}  // namespace texbake
