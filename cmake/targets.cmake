# Gives a target every .cpp file below the current folder, and the project's compiler options.
function(texbake_configure target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi
    # A fused multiply-add rounds once, not twice, so it would make the output depend on the CPU.
    -ffp-contract=off
    $<$<BOOL:${TEXBAKE_WERROR}>:-Werror>)
endfunction()
