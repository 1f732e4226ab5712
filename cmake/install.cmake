include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Installs a link in `folder` to a file beside it.
function(texbake_install_link folder link file)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links/${folder})
  file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/links/${folder}/${link} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${folder}/${link} DESTINATION ${folder})
endfunction()

set(carried_folder ${CMAKE_INSTALL_LIBDIR}/texbake)
install(TARGETS texbake_cli EXPORT texbake-cli)
if(WIN32)
  install(PROGRAMS $<TARGET_FILE:texbake_cli> TYPE BIN RENAME texturetool.exe)
else()
  texbake_install_link(${CMAKE_INSTALL_BINDIR} texturetool texbake)
endif()

if(TEXBAKE_LOADS_MODULES)
  # The modules, and the shared libraries that the archive carries, are in that folder.
  # RPATH, unlike RUNPATH, also finds those that they need in turn.
  file(RELATIVE_PATH carried_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/texbake)
  set_property(TARGET texbake_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/${carried_from_program})
  set_property(TARGET texbake_exr_module texbake_tiff_module PROPERTY INSTALL_RPATH $ORIGIN)
  set_property(TARGET texbake_c PROPERTY INSTALL_RPATH $ORIGIN/texbake)
  set_property(TARGET texbake_cli texbake_c APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)
  # The build folder is laid out like an installed tree, so these paths hold there too. Otherwise CMake would make
  # room for them with an empty entry, which stands for the working folder.
  set_target_properties(texbake_exr_module texbake_tiff_module PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${carried_from_program})
  set_target_properties(texbake_cli texbake_c texbake_exr_module texbake_tiff_module PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS texbake_exr_module texbake_tiff_module DESTINATION ${carried_folder})
endif()

install(TARGETS texbake texbake_formats EXPORT texbake-libraries)
install(TARGETS texbake_c EXPORT texbake-c)
install(DIRECTORY lib/include/ formats/include/ capi/include/ DESTINATION include)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/texbake)
install(EXPORT texbake-cli NAMESPACE texbake:: DESTINATION ${package_folder})
install(EXPORT texbake-c NAMESPACE texbake:: DESTINATION ${package_folder})
install(EXPORT texbake-libraries NAMESPACE texbake:: DESTINATION ${package_folder})
write_basic_package_version_file(texbake-config-version.cmake COMPATIBILITY SameMinorVersion)
set(features)
foreach(feature IN ITEMS TIFF WEBP ISAL OPENEXR)
  string(APPEND features "set(TEXBAKE_WITH_${feature} ${TEXBAKE_WITH_${feature}})\n")
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/texbake-features.cmake "${features}")
install(FILES ${PROJECT_BINARY_DIR}/texbake-features.cmake DESTINATION ${package_folder})
install(FILES cmake/texbake-config.cmake cmake/linked_libraries.cmake cmake/texbake_add_textures.cmake
  ${PROJECT_BINARY_DIR}/texbake-config-version.cmake DESTINATION ${package_folder})

# Its paths are relative to itself, so that the installed tree may move.
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
set(c_library_name texbake)
if(MSVC)
  set(c_library_name libtexbake)
endif()
configure_file(cmake/texbake.pc.in texbake.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/texbake.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TEXBAKE_HAS_MANUAL)
  set(manual ${PROJECT_BINARY_DIR}/manual)
  set(bash_folder ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  set(fish_folder ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
  install(FILES ${manual}/man DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 RENAME texbake.1)
  install(FILES ${manual}/bash DESTINATION ${bash_folder} RENAME texbake)
  install(FILES ${manual}/fish DESTINATION ${fish_folder} RENAME texbake.fish)
  install(FILES ${manual}/zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _texbake)
  texbake_install_link(${CMAKE_INSTALL_MANDIR}/man1 texturetool.1 texbake.1)
  texbake_install_link(${bash_folder} texturetool texbake)
  texbake_install_link(${fish_folder} texturetool.fish texbake.fish)
endif()

install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs samples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE PATTERN .texbake-cache EXCLUDE)
