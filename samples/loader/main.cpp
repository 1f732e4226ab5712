// load_texture TEXTURE [OUTPUT]
//
// Uploads every level of a texture to OpenGL, and lists them. OUTPUT gets what the driver makes of them: RGBA bytes,
// level after level.

#include <GL/osmesa.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <stdexcept>

#include "texture_file.h"

namespace {

/// The part that a game needs, once it has bound a texture.
void upload(const TextureFile& texture) {
  const auto last = static_cast<GLint>(texture.levels.size() - 1);
  // The default filter needs levels down to 1x1, and samples black without them.
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, last);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, last > 0 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
  GLint index = 0;
  for (const TextureLevel& level : texture.levels) {
    if (texture.type == 0) {
      glCompressedTexImage2D(GL_TEXTURE_2D, index, texture.internal_format, level.width, level.height, 0,
                             static_cast<GLsizei>(level.data.size()), level.data.data());
    } else {
      glTexImage2D(GL_TEXTURE_2D, index, static_cast<GLint>(texture.internal_format), level.width, level.height, 0,
                   texture.format, texture.type, level.data.data());
    }
    ++index;
  }
  const GLenum error = glGetError();
  if (error == GL_INVALID_ENUM) throw std::runtime_error("this GPU lacks the pixel format");
  if (error != GL_NO_ERROR) throw std::runtime_error("OpenGL refused the levels");
}

void read_back(const TextureFile& texture, const char* path) {
  std::ofstream output(path, std::ios::binary);
  GLint index = 0;
  for (const TextureLevel& level : texture.levels) {
    std::vector<char> pixels(size_t{4} * level.width * level.height);
    glGetTexImage(GL_TEXTURE_2D, index++, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    output.write(pixels.data(), std::ssize(pixels));
  }
  if (!output.flush()) throw std::runtime_error("cannot write the output");
}

void run(const char* path, const char* output) {
  std::ifstream input(path, std::ios::binary);
  if (!input) throw std::runtime_error("cannot open the file");
  const std::vector<uint8_t> file(std::istreambuf_iterator<char>(input), {});
  const TextureFile texture = parse_texture(file);
  for (const TextureLevel& level : texture.levels) {
    std::printf("format %#x, %dx%d, %zu bytes at %td\n", texture.internal_format, level.width, level.height,
                level.data.size(), level.data.data() - file.data());
  }

  static std::array<uint8_t, 4> frame;
  if (OSMesaMakeCurrent(OSMesaCreateContext(OSMESA_RGBA, nullptr), frame.data(), GL_UNSIGNED_BYTE, 1, 1) == GL_FALSE) {
    throw std::runtime_error("cannot start OpenGL");
  }
  GLuint name = 0;
  glGenTextures(1, &name);
  glBindTexture(GL_TEXTURE_2D, name);
  upload(texture);
  if (output != nullptr) read_back(texture, output);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3) {
    std::fputs("Usage: load_texture TEXTURE [OUTPUT]\n", stderr);
    return 2;
  }
  try {
    run(argv[1], argv[2]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[1], error.what());
    return 1;
  }
}
