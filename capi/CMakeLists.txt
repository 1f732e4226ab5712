add_library(texbake_c SHARED)
add_library(texbake::c ALIAS texbake_c)
texbake_configure(texbake_c)
# With "lib" on Windows too, no file takes the name of the program's or of the static library's.
set_target_properties(texbake_c PROPERTIES OUTPUT_NAME texbake PREFIX lib IMPORT_PREFIX lib EXPORT_NAME c
  DEFINE_SYMBOL TEXBAKE_BUILDS_LIBRARY VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(texbake_c PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(texbake_c PRIVATE texbake::formats fmt::fmt)

# A host may have other versions of our C++ libraries, or of what they hold, so only the header's functions are exported.
file(STRINGS include/texbake.h declarations REGEX "^TEXBAKE_API ")
string(REGEX MATCHALL "texbake_[a-z_]+\\(" functions "${declarations}")
list(TRANSFORM functions REPLACE "\\(" "")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/texbake.h)
if(APPLE)
  list(TRANSFORM functions PREPEND LINKER:-exported_symbol,_)
  target_link_options(texbake_c PRIVATE ${functions})
elseif(NOT WIN32)
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: ${functions}; local: *; };\n")
  target_link_options(texbake_c PRIVATE LINKER:--version-script=${exports})
  set_target_properties(texbake_c PROPERTIES LINK_DEPENDS ${exports})
endif()
