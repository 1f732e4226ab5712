add_library(texbake_formats STATIC)
add_library(texbake::formats ALIAS texbake_formats)
set_target_properties(texbake_formats PROPERTIES EXPORT_NAME formats)
texbake_configure(texbake_formats)
texbake_use_highway(texbake_formats)
texbake_allow_in_plugins(texbake_formats)
target_include_directories(texbake_formats PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/internal>)
target_include_directories(texbake_formats SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(texbake_formats PUBLIC texbake::texbake
  PRIVATE fmt::fmt PkgConfig::libzstd PkgConfig::libjpeg)
# It is all headers, so programs that link ours need not find it.
target_include_directories(texbake_formats SYSTEM PRIVATE
  $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)

if(TEXBAKE_WITH_ISAL)
  target_link_libraries(texbake_formats PRIVATE PkgConfig::libisal)
else()
  target_link_libraries(texbake_formats PRIVATE zlib-ng::zlib)
endif()
if(TEXBAKE_WITH_OPENEXR)
  target_link_libraries(texbake_formats PRIVATE OpenEXR::OpenEXRCore)
else()
  texbake_leave_out(images/exr.cpp images/exr_context.cpp images/exr_layers.cpp images/exr_writer.cpp)
endif()

foreach(feature IN ITEMS TIFF WEBP OPENEXR OPENEXR_CXX ISAL)
  set_property(SOURCE images/tiff_module.cpp images/webp.cpp images/exr_module.cpp images/exr_absent.cpp versions.cpp
    deflate_isal.cpp deflate_zlib_ng.cpp APPEND PROPERTY COMPILE_DEFINITIONS $<$<BOOL:${TEXBAKE_WITH_${feature}}>:TEXBAKE_WITH_${feature}>)
endforeach()
if(TEXBAKE_WITH_WEBP)
  target_link_libraries(texbake_formats PRIVATE PkgConfig::libwebp)
endif()

# Links a library that is slow to load, and builds the one file that uses it as a module too: see images/modules.h.
function(texbake_add_module name is_wanted library)
  if(is_wanted)
    target_link_libraries(texbake_formats PRIVATE ${library})
  endif()
  if(NOT TEXBAKE_LOADS_MODULES)
    return()
  endif()
  set(module texbake_${name}_module)
  add_library(${module} MODULE images/${name}_module.cpp)
  set_target_properties(${module} PROPERTIES PREFIX "" OUTPUT_NAME texbake-${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/modules)
  foreach(property IN ITEMS INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
    set_property(TARGET ${module} PROPERTY ${property} $<TARGET_PROPERTY:texbake_formats,${property}>)
  endforeach()
  if(is_wanted)
    target_link_libraries(${module} PRIVATE ${library})
  endif()
endfunction()
texbake_add_module(exr ${TEXBAKE_WITH_OPENEXR_CXX} OpenEXR::OpenEXR)
texbake_add_module(tiff ${TEXBAKE_WITH_TIFF} PkgConfig::libtiff)

set(hash_header ${PROJECT_BINARY_DIR}/generated/source_hash.h)
set(hash_command ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DHEADER=${hash_header} -P ${PROJECT_SOURCE_DIR}/cmake/hash_sources.cmake)
execute_process(COMMAND ${hash_command})
add_custom_target(texbake_source_hash COMMAND ${hash_command} BYPRODUCTS ${hash_header})
add_dependencies(texbake_formats texbake_source_hash)
# stb_image states its version only in a comment.
file(SHA1 ${STB_INCLUDE_DIR}/stb_image.h stb_image_hash)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${STB_INCLUDE_DIR}/stb_image.h)
set_source_files_properties(versions.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
set_property(SOURCE versions.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS "TEXBAKE_STB_IMAGE_HASH=\"${stb_image_hash}\";TEXBAKE_JPEG_VERSION=\"${libjpeg_VERSION}\";TEXBAKE_TIFF_VERSION=\"${libtiff_VERSION}\";TEXBAKE_WEBP_VERSION=\"${libwebp_libwebp_VERSION}\"")
