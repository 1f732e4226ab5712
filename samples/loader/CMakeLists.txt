# Uses no texbake code. OSMesa stands in for a game's window.
find_package(PkgConfig REQUIRED)
pkg_check_modules(OSMESA REQUIRED IMPORTED_TARGET osmesa)

add_executable(load_texture)
texbake_configure(load_texture)
target_link_libraries(load_texture PRIVATE PkgConfig::OSMESA)
