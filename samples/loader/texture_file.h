#pragma once

// Finds the levels of a 2D texture in a .pvr, .ktx or .dds file. Copy this and texture_file.cpp into your game.

#include <cstdint>
#include <span>
#include <vector>

struct TextureLevel {
  int width;
  int height;
  /// Points into the file.
  std::span<const uint8_t> data;
};

/// In OpenGL's terms. `format` and `type` are 0 for compressed textures.
struct TextureFile {
  uint32_t internal_format = 0;
  uint32_t format = 0;
  uint32_t type = 0;
  std::vector<TextureLevel> levels;
};

/// Throws std::runtime_error for a damaged file, a cube, array or volume, or a pixel format that it does not know.
TextureFile parse_texture(std::span<const uint8_t> file);
