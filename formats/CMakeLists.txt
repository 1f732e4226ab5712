add_library(texbake_formats STATIC)
add_library(texbake::formats ALIAS texbake_formats)
set_target_properties(texbake_formats PROPERTIES EXPORT_NAME formats)
texbake_configure(texbake_formats)
target_include_directories(texbake_formats PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_include_directories(texbake_formats SYSTEM PRIVATE ${STB_INCLUDE_DIR} ${TINYEXR_INCLUDE_DIR})
target_link_libraries(texbake_formats PUBLIC texbake::texbake PRIVATE fmt::fmt PkgConfig::libdeflate ${TINYEXR_LIBRARY})
