add_executable(texbake_cli)
set_target_properties(texbake_cli PROPERTIES OUTPUT_NAME texbake)
texbake_configure(texbake_cli)
target_link_libraries(texbake_cli PRIVATE texbake::formats fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
add_custom_command(TARGET texbake_cli POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:texbake_cli> $<TARGET_FILE_DIR:texbake_cli>/texturetool)

# These only pass arguments and text around. Optimising them would double their compile time for nothing.
set_source_files_properties(command_line.cpp record.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
