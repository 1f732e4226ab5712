add_executable(texbake_cli)
set_target_properties(texbake_cli PROPERTIES OUTPUT_NAME texbake EXPORT_NAME cli)
add_executable(texbake::cli ALIAS texbake_cli)
texbake_configure(texbake_cli)
target_link_libraries(texbake_cli PRIVATE texbake::formats fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::libxxhash)
target_include_directories(texbake_cli SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
add_custom_command(TARGET texbake_cli POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:texbake_cli> $<TARGET_FILE_DIR:texbake_cli>/texturetool)

# The program writes its own man page and completions, so a cross build has them only if it has an emulator.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manual)
  foreach(kind man bash zsh fish)
    add_custom_command(TARGET texbake_cli POST_BUILD
      COMMAND texbake_cli generate ${kind} -o ${PROJECT_BINARY_DIR}/manual/${kind} VERBATIM)
  endforeach()
endif()

# The pixels are in the libraries. Optimising this code further would double its compile time for nothing.
target_compile_options(texbake_cli PRIVATE $<$<CONFIG:Release>:-O1>)
