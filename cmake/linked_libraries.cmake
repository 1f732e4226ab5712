# What texbake's static libraries link. The installed CMake package includes this file too.
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(OpenEXR CONFIG REQUIRED)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(libisal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(libzstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(libjpeg REQUIRED IMPORTED_TARGET libjpeg)

# Only some builds of this one come with a CMake package.
find_library(ASTCENC_LIBRARY astcenc REQUIRED)
if(NOT TARGET texbake::astcenc)
  add_library(texbake::astcenc UNKNOWN IMPORTED)
  set_target_properties(texbake::astcenc PROPERTIES IMPORTED_LOCATION ${ASTCENC_LIBRARY})
endif()
