// Draws spheres that are lit by a baked sky. The output is linear floats in a .pfm file, or a picture in a .ppm file.

#include <GL/osmesa.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <vector>

#include "ktx_upload.h"

namespace {

constexpr int kWidth = 900, kHeight = 360;
constexpr size_t kRowSamples = size_t{3} * kWidth;

std::string read_file(const std::string& path) {
  std::ifstream input(path, std::ios::binary);
  if (!input) throw std::runtime_error("cannot open " + path);
  return {std::istreambuf_iterator<char>(input), {}};
}

/// With a frame of floats, which keeps light above 1.
void start_opengl() {
  static std::array<uint8_t, 4> window;
  if (OSMesaMakeCurrent(OSMesaCreateContext(OSMESA_RGBA, nullptr), window.data(), GL_UNSIGNED_BYTE, 1, 1) == GL_FALSE)
    throw std::runtime_error("cannot start OpenGL");
  GLuint frame = 0;
  GLuint pixels = 0;
  glGenFramebuffers(1, &frame);
  glGenRenderbuffers(1, &pixels);
  glBindFramebuffer(GL_FRAMEBUFFER, frame);
  glBindRenderbuffer(GL_RENDERBUFFER, pixels);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA32F, kWidth, kHeight);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, pixels);
  glViewport(0, 0, kWidth, kHeight);
  // Without this, desktop OpenGL filters each face by itself, and rough levels show the cube's edges.
  glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
}

GLuint use_shader(const std::string& source) {
  const GLuint shader = glCreateShader(GL_FRAGMENT_SHADER);
  const char* text = source.c_str();
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  GLint compiled = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled == GL_FALSE) {
    std::array<char, 1024> log = {};
    glGetShaderInfoLog(shader, static_cast<GLsizei>(log.size()), nullptr, log.data());
    throw std::runtime_error(log.data());
  }
  const GLuint program = glCreateProgram();
  glAttachShader(program, shader);
  glLinkProgram(program);
  glUseProgram(program);
  return program;
}

/// Returns how many levels the texture has.
int bind_texture(GLuint program, const char* sampler, int unit, const std::string& path) {
  glUniform1i(glGetUniformLocation(program, sampler), unit);
  glActiveTexture(GL_TEXTURE0 + unit);
  return upload_ktx(read_file(path));
}

/// RGB, with the bottom row first.
std::vector<float> draw() {
  glRecti(-1, -1, 1, 1);
  std::vector<float> radiance(kRowSamples * kHeight);
  glReadPixels(0, 0, kWidth, kHeight, GL_RGB, GL_FLOAT, radiance.data());
  if (glGetError() != GL_NO_ERROR) throw std::runtime_error("OpenGL could not draw");
  return radiance;
}

/// Rolls highlights off, and applies a display's gamma.
uint8_t for_display(float radiance) {
  return static_cast<uint8_t>(std::lround(255 * std::pow(1 - std::exp(-std::max(radiance, 0.0f)), 1 / 2.2f)));
}

void write_image(const std::vector<float>& radiance, const std::string& path) {
  std::ofstream output(path, std::ios::binary);
  if (path.ends_with(".pfm")) {
    output << "PF\n" << kWidth << ' ' << kHeight << "\n-1\n";
    output.write(reinterpret_cast<const char*>(radiance.data()), std::ssize(radiance) * std::streamsize{sizeof(float)});
  } else {
    output << "P6\n" << kWidth << ' ' << kHeight << "\n255\n";
    for (size_t row = kHeight; row-- > 0;) {
      for (size_t i = 0; i < kRowSamples; ++i)
        output.put(static_cast<char>(for_display(radiance[row * kRowSamples + i])));
    }
  }
  if (!output.flush()) throw std::runtime_error("cannot write " + path);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 6) {
    std::fputs("Usage: light_spheres spheres.frag SPECULAR.ktx DIFFUSE.ktx BRDF.ktx OUTPUT.ppm|pfm\n", stderr);
    return 2;
  }
  start_opengl();
  const GLuint program = use_shader(read_file(argv[1]));
  const int levels = bind_texture(program, "specular_cube", 0, argv[2]);
  bind_texture(program, "diffuse_cube", 1, argv[3]);
  bind_texture(program, "brdf_table", 2, argv[4]);
  glUniform1f(glGetUniformLocation(program, "last_level"), static_cast<float>(levels - 1));
  glUniform2f(glGetUniformLocation(program, "frame_size"), kWidth, kHeight);
  write_image(draw(), argv[5]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
