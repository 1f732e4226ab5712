include(${CMAKE_CURRENT_LIST_DIR}/linked_libraries.cmake)

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(libxxhash REQUIRED IMPORTED_TARGET libxxhash)

# Highway is used for its headers alone: see lib/simd/dispatch.h.
find_path(HWY_INCLUDE_DIR hwy/highway.h REQUIRED)
find_path(TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
