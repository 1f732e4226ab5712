find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(ASTCENC_LIBRARY astcenc REQUIRED)
find_path(ASTCENC_INCLUDE_DIR astcenc.h REQUIRED)
find_library(TINYEXR_LIBRARY tinyexr REQUIRED)
find_path(TINYEXR_INCLUDE_DIR tinyexr.h REQUIRED)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET GLOBAL libdeflate)

# Highway is used for its headers alone: see lib/simd/dispatch.h.
find_path(HWY_INCLUDE_DIR hwy/highway.h REQUIRED)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
