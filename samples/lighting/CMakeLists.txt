# Uses no texbake code. OSMesa stands in for a game's window.
find_package(PkgConfig REQUIRED)
pkg_check_modules(OSMESA REQUIRED IMPORTED_TARGET osmesa)

add_executable(light_spheres)
texbake_configure(light_spheres)
target_link_libraries(light_spheres PRIVATE PkgConfig::OSMESA)
target_compile_definitions(light_spheres PRIVATE GL_GLEXT_PROTOTYPES)
