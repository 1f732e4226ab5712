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
  # The sources take fmt::format from fmt/core.h, which compiles faster where it exists apart. Newer fmt wants this.
  if(fmt_VERSION VERSION_GREATER_EQUAL 11)
    target_compile_definitions(${target} PRIVATE FMT_DEPRECATED_HEAVY_CORE)
  endif()
endfunction()
