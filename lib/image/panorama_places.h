#pragma once

#include <span>

namespace texbake {

/// In a panorama's widths and heights, from 0 to 1.
struct PanoramaPlace {
  float across;
  float down;
};

/// Where points on one row of a cube's face lie in a panorama whose centre looks along +Z. `rights` and `down` run from
/// -1 to 1 over the face. There is one place for each point.
void find_panorama_places(int face, std::span<const float> rights, float down, std::span<PanoramaPlace> places);

}  // namespace texbake
