find_package(Catch2 REQUIRED)

add_executable(texbake_tests)
texbake_configure(texbake_tests)
target_link_libraries(texbake_tests PRIVATE texbake::formats texbake::c Catch2::Catch2WithMain)
# The tests spend their time in the library, and optimising Catch2's macros is slow.
target_compile_options(texbake_tests PRIVATE -O0)
add_test(NAME library COMMAND texbake_tests)

# The program, with faults that tests can turn on.
texbake_leave_out(failing/faults.cpp)
add_subdirectory(failing)

# Debian's Python packages belong to Debian's interpreter, which need not be the first on the PATH.
find_program(TEXBAKE_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB_RECURSE python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
list(FILTER python_tests EXCLUDE REGEX ^windows/)
if(TEXBAKE_FUZZ)
  list(APPEND python_tests fuzz/seeded_pass.py)
endif()
foreach(file IN LISTS python_tests)
  add_test(NAME ${file} COMMAND ${TEXBAKE_PYTHON} -B -m pytest -q tests/${file} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${file} PROPERTIES ENVIRONMENT TEXBAKE=$<TARGET_FILE:texbake_cli>)
endforeach()

# A limit for whole files. pyproject.toml has that for each Python test.
set_tests_properties(library ${python_tests} PROPERTIES TIMEOUT 900)

# What './dev sanitize' runs: the readers, rate-distortion encoding, batches and the fuzzers.
list(FILTER python_tests INCLUDE REGEX
  "seeded_pass|test_(batch|batch_state|trees|rdo|textures_as_input|source_images|more_sources|flawed_files|game_textures|ktx2).py")
set_tests_properties(library ${python_tests} PROPERTIES LABELS sanitize)
