#pragma once

#include <vector>

#include "rdo/rdo.h"
#include "texbake/codec.h"

namespace texbake {

// Each family's folder describes its own codecs, and registry.cpp lists the families.

std::vector<Codec> s3tc_codecs();
std::vector<Codec> etc_codecs();
std::vector<Codec> bptc_codecs();
std::vector<Codec> astc_codecs();
std::vector<Codec> pvrtc_codecs();
std::vector<Codec> basis_codecs();
std::vector<Codec> plain_codecs();

namespace rdo {

Parts s3tc_parts(const Codec& codec, const EncodeSettings& settings);
Parts etc_parts(const Codec& codec, const EncodeSettings& settings);
Parts bc7_parts(const Codec& codec, const EncodeSettings& settings);
Parts bc6h_parts(const Codec& codec, const EncodeSettings& settings);
Parts astc_parts(const Codec& codec, const EncodeSettings& settings);
Parts hdr_astc_parts(const Codec& codec, const EncodeSettings& settings);

}  // namespace rdo
}  // namespace texbake
