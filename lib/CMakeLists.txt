add_library(texbake STATIC)
add_library(texbake::texbake ALIAS texbake)
texbake_configure(texbake)
target_compile_features(texbake PUBLIC cxx_std_20)
target_include_directories(texbake PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
# Headers that the project's own parts share, and that are not installed.
target_include_directories(texbake PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/internal>)
target_link_libraries(texbake PRIVATE fmt::fmt Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS TEXBAKE_VERSION="${PROJECT_VERSION}")

texbake_use_highway(texbake)
texbake_allow_in_plugins(texbake)
