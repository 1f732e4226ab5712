#include "ktx_upload.h"

#include <GL/osmesa.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>

namespace {

struct KtxHeader {
  std::array<char, 12> identifier;
  uint32_t endianness, type, type_size, format, internal_format, base_format;
  uint32_t width, height, depth, layers, faces, levels, key_bytes;
};

void require(bool condition, const char* problem) {
  if (!condition) throw std::runtime_error(problem);
}

const char* take(std::string_view& rest, size_t size) {
  require(size <= rest.size(), "a texture is cut short");
  const char* start = rest.data();
  rest.remove_prefix(size);
  return start;
}

template <class Value>
Value take_value(std::string_view& rest) {
  Value value;
  std::memcpy(&value, take(rest, sizeof value), sizeof value);
  return value;
}

/// OpenGL checks the length of compressed data only, so we must know the size of any other pixel.
size_t pixel_bytes(const KtxHeader& header) {
  if (header.type == GL_UNSIGNED_INT_5_9_9_9_REV || header.type == GL_UNSIGNED_INT_10F_11F_11F_REV) return 4;
  require(
      (header.type == GL_HALF_FLOAT || header.type == GL_FLOAT) && (header.format == GL_RG || header.format == GL_RGBA),
      "this sample takes only compressed and float textures");
  return size_t{header.format == GL_RG ? 2U : 4U} * (header.type == GL_FLOAT ? 4 : 2);
}

void upload_image(const KtxHeader& header, GLenum target, int level, const char* data, uint32_t size) {
  const int width = std::max(1, static_cast<int>(header.width >> level));
  const int height = std::max(1, static_cast<int>(header.height >> level));
  if (header.type == 0) {
    glCompressedTexImage2D(target, level, header.internal_format, width, height, 0, static_cast<GLsizei>(size), data);
    return;
  }
  require(size == pixel_bytes(header) * width * height, "a level has the wrong length");
  glTexImage2D(target, level, static_cast<GLint>(header.internal_format), width, height, 0, header.format, header.type,
               data);
}

}  // namespace

int upload_ktx(const std::string& file) {
  std::string_view rest = file;
  require(rest.starts_with("\xABKTX 11"), "a texture is no KTX 1 file");
  const auto header = take_value<KtxHeader>(rest);
  require(header.endianness == 0x04030201 && header.depth == 0 && header.layers == 0 && header.levels <= 16,
          "a texture is big-endian, an array or a volume");
  take(rest, header.key_bytes);

  const bool is_cube = header.faces == 6;
  const GLenum target = is_cube ? GL_TEXTURE_CUBE_MAP : GL_TEXTURE_2D;
  GLuint name = 0;
  glGenTextures(1, &name);
  glBindTexture(target, name);
  const int levels = std::max(1, static_cast<int>(header.levels));
  for (int level = 0; level < levels; ++level) {
    const auto size = take_value<uint32_t>(rest);
    for (GLenum face = 0; face < (is_cube ? 6U : 1U); ++face)
      upload_image(header, is_cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : target, level, take(rest, size), size);
  }
  // A prefiltered cube stops short of 1x1, and OpenGL samples black unless it is told so.
  glTexParameteri(target, GL_TEXTURE_MAX_LEVEL, levels - 1);
  glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
  glTexParameteri(target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  require(glGetError() == GL_NO_ERROR, "OpenGL refused a texture");
  return levels;
}
