#version 330

// Two rows of spheres, gold above and red plastic below, whose roughness runs from 0 on the left to 1 on the right.
// The camera looks along +Z, with +X to the right and +Y up, so that a panorama is seen as it was drawn.

uniform samplerCube specular_cube;
uniform samplerCube diffuse_cube;
uniform sampler2D brdf_table;
uniform float last_level;
uniform vec2 frame_size;

out vec4 radiance;

vec3 sky_light(vec3 n, vec3 v, vec3 albedo, vec3 f0, float roughness) {
  vec2 table = textureLod(brdf_table, vec2(dot(n, v), roughness), 0.0).rg;
  vec3 reflectance = f0 * table.r + table.g;
  vec3 specular = textureLod(specular_cube, reflect(-v, n), roughness * last_level).rgb;
  vec3 diffuse = textureLod(diffuse_cube, n, 0.0).rgb;
  return reflectance * specular + (1.0 - reflectance) * albedo * diffuse;
}

const vec2 kCells = vec2(5.0, 2.0);
const float kRadius = 0.45;
const vec3 kToCamera = vec3(0.0, 0.0, -1.0);

void main() {
  vec2 place = gl_FragCoord.xy / frame_size * kCells;
  vec2 offset = (fract(place) - 0.5) / kRadius;
  if (length(offset) >= 1.0) {
    radiance = textureLod(specular_cube, vec3(place - kCells / 2.0, 3.0), 0.0);
    return;
  }
  vec3 normal = vec3(offset, -sqrt(1.0 - dot(offset, offset)));
  float roughness = floor(place.x) / (kCells.x - 1.0);
  bool is_gold = place.y >= 1.0;
  vec3 albedo = is_gold ? vec3(0.0) : vec3(0.6, 0.05, 0.04);
  vec3 f0 = is_gold ? vec3(1.0, 0.77, 0.34) : vec3(0.04);
  radiance = vec4(sky_light(normal, kToCamera, albedo, f0, roughness), 1.0);
}
