add_executable(texbake_cli)
set_target_properties(texbake_cli PROPERTIES OUTPUT_NAME texbake)
texbake_configure(texbake_cli)
target_link_libraries(texbake_cli PRIVATE texbake::formats fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::libxxhash)
target_include_directories(texbake_cli SYSTEM PRIVATE ${TOML_INCLUDE_DIR})
add_custom_command(TARGET texbake_cli POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:texbake_cli> $<TARGET_FILE_DIR:texbake_cli>/texturetool)

# The pixels are in the libraries. Optimising this code further would double its compile time for nothing.
target_compile_options(texbake_cli PRIVATE $<$<CONFIG:Release>:-O1>)
