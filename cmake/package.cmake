set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME texbake-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The texbake authors")
set(CPACK_PACKAGE_DESCRIPTION "Turns images into block-compressed GPU textures with mipmaps, in DDS, KTX and\nPVR files.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What find_package(texbake) needs for the libraries.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "pkgconf, libfmt-dev, libisal-dev, libzstd-dev, libopenexr-dev, libjpeg-dev, libtiff-dev, libwebp-dev")

# The script sees only variables whose names start with CPACK_.
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/finish_package.cmake)
set(CPACK_TEXBAKE_CARRIED_FOLDER ${carried_folder})
# One file of each library that is compiled into the program.
set(CPACK_TEXBAKE_COMPILED_IN ${HWY_INCLUDE_DIR}/hwy/highway.h ${STB_INCLUDE_DIR}/stb_image.h
  ${TOML_INCLUDE_DIR}/toml++/toml.h ${CLI11_CONFIG} ${nlohmann_json_CONFIG} ${fmt_CONFIG})
if(TEXBAKE_MINGW_LIBRARIES)
  set(CPACK_GENERATOR ZIP)
  set(CPACK_TEXBAKE_MINGW_LIBRARIES ${TEXBAKE_MINGW_LIBRARIES})
  # The headers are copies of Debian's. So is the compiler's runtime, which is linked in.
  set(CPACK_TEXBAKE_COMPILED_IN hwy/highway.h stb/stb_image.h toml++/toml.h CLI/CLI.hpp nlohmann/json.hpp fmt/core.h xxhash.h)
  list(TRANSFORM CPACK_TEXBAKE_COMPILED_IN PREPEND /usr/include/)
  list(APPEND CPACK_TEXBAKE_COMPILED_IN /usr/x86_64-w64-mingw32/lib/libwinpthread.a /usr/bin/x86_64-w64-mingw32-g++-posix)
endif()
include(CPack)
