# Bakes textures as part of a build.
cmake_minimum_required(VERSION 3.25)
project(game LANGUAGES CXX)

set(ASSETS ${CMAKE_CURRENT_SOURCE_DIR} CACHE PATH "The folder that has art/ and texbake.toml")
find_package(texbake REQUIRED COMPONENTS cli)

texbake_add_textures(colors ALL
  SOURCES ${ASSETS}/art/bricks.png ${ASSETS}/art/leaves.png
  FORMAT dds
  OPTIONS -e bc7 -m)

# The depfile makes this depend on bricks_ao.png too.
texbake_add_textures(masks ALL
  SOURCES ${ASSETS}/art/bricks_rough.png
  FORMAT ktx2
  OPTIONS -e etc2 -m --role data --channel r=${ASSETS}/art/bricks_ao.png --channel b=0)

texbake_add_textures(material ALL
  MANIFEST ${ASSETS}/texbake.toml
  OUTPUT_DIRECTORY baked)
