add_library(texbake_formats STATIC)
add_library(texbake::formats ALIAS texbake_formats)
set_target_properties(texbake_formats PROPERTIES EXPORT_NAME formats)
texbake_configure(texbake_formats)
texbake_use_highway(texbake_formats)
target_include_directories(texbake_formats PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_include_directories(texbake_formats SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(texbake_formats PUBLIC texbake::texbake
  PRIVATE fmt::fmt PkgConfig::libdeflate PkgConfig::libisal PkgConfig::libzstd PkgConfig::libjpeg OpenEXR::OpenEXRCore)

set(hash_header ${PROJECT_BINARY_DIR}/generated/source_hash.h)
set(hash_command ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DHEADER=${hash_header} -P ${PROJECT_SOURCE_DIR}/cmake/hash_sources.cmake)
execute_process(COMMAND ${hash_command})
add_custom_target(texbake_source_hash COMMAND ${hash_command} BYPRODUCTS ${hash_header})
add_dependencies(texbake_formats texbake_source_hash)
# stb_image states its version only in a comment.
file(SHA1 ${STB_INCLUDE_DIR}/stb_image.h stb_image_hash)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${STB_INCLUDE_DIR}/stb_image.h)
set_source_files_properties(versions.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated
  COMPILE_DEFINITIONS "TEXBAKE_ASTCENC_VERSION=\"${astcenc_VERSION}\";TEXBAKE_STB_IMAGE_HASH=\"${stb_image_hash}\";TEXBAKE_JPEG_VERSION=\"${libjpeg_VERSION}\"")
