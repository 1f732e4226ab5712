add_executable(texbake_cli)
set_target_properties(texbake_cli PROPERTIES OUTPUT_NAME texbake EXPORT_NAME cli)
add_executable(texbake::cli ALIAS texbake_cli)
texbake_configure(texbake_cli)
target_link_libraries(texbake_cli PRIVATE texbake::formats fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::libxxhash)
target_include_directories(texbake_cli SYSTEM PRIVATE ${TOML_INCLUDE_DIR})

if(TEXBAKE_LOADS_MODULES)
  # The program loads two readers as modules, which call back into it. Their libraries drop out of its own link.
  add_dependencies(texbake_cli texbake_exr_module texbake_tiff_module)
  set_target_properties(texbake_cli PROPERTIES BUILD_RPATH ${PROJECT_BINARY_DIR}/modules)
  set_source_files_properties(modules.cpp PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/formats)
  target_link_options(texbake_cli PRIVATE -rdynamic LINKER:--as-needed)
else()
  texbake_leave_out(modules.cpp)
endif()
target_link_libraries(texbake_cli PRIVATE ${CMAKE_DL_LIBS})

if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(codecvt_in _ZNKSt7codecvtIwciE5do_inERiPKcS3_RS3_PwS5_RS5_)
  set_source_files_properties(mingw_filesystem.cpp PROPERTIES COMPILE_DEFINITIONS TEXBAKE_CODECVT_IN="${codecvt_in}")
  target_link_options(texbake_cli PRIVATE LINKER:--wrap=${codecvt_in} LINKER:--wrap=_wopendir)
endif()
if(WIN32)
  # Microsoft's tools embed a manifest themselves.
  target_sources(texbake_cli PRIVATE $<IF:$<BOOL:${MSVC}>,texbake.manifest,texbake.rc>)
  set_source_files_properties(texbake.rc PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/texbake.manifest)
  add_custom_command(TARGET texbake_cli POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:texbake_cli> $<TARGET_FILE_DIR:texbake_cli>/texturetool.exe)
else()
  add_custom_command(TARGET texbake_cli POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:texbake_cli> $<TARGET_FILE_DIR:texbake_cli>/texturetool)
endif()

if(TEXBAKE_HAS_MANUAL)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manual)
  foreach(kind man bash zsh fish)
    add_custom_command(TARGET texbake_cli POST_BUILD
      COMMAND texbake_cli generate ${kind} -o ${PROJECT_BINARY_DIR}/manual/${kind} VERBATIM)
  endforeach()
endif()

# The pixels are in the libraries. Optimising this code further would double its compile time for nothing.
target_compile_options(texbake_cli PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>>:-O1>)
target_compile_options(texbake_cli PRIVATE $<$<BOOL:${TEXBAKE_FUZZ}>:-O0>)
