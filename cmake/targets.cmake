# Only there has the time that libraries take to load been worth saving: see formats/images/modules.h.
string(COMPARE EQUAL ${CMAKE_SYSTEM_NAME} Linux TEXBAKE_LOADS_MODULES)

# The program writes its own man page and completions, so a cross build has them only if it has an emulator.
if(NOT WIN32 AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  set(TEXBAKE_HAS_MANUAL ON)
endif()

# Keeps files that suit another platform, or other libraries, out of the current folder's target.
function(texbake_leave_out)
  set_source_files_properties(${ARGN} PROPERTIES HEADER_FILE_ONLY ON)
endfunction()

# Gives a target every .cpp file below the current folder, and the project's compiler options.
function(texbake_configure target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  if(MSVC)
    # Some functions with C's names throw. The two warnings are about hints that only GCC and Clang know.
    target_compile_options(${target} PRIVATE /permissive- /Zc:__cplusplus /utf-8 /bigobj /EHc- /fp:precise /wd4068 /wd5030)
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
  else()
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi
      # A fused multiply-add rounds once, not twice, so it would make the output depend on the CPU.
      -ffp-contract=off
      $<$<BOOL:${TEXBAKE_WERROR}>:-Werror>)
  endif()
  if(WIN32)
    target_compile_definitions(${target} PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN)
  endif()
  # The sources take fmt::format from fmt/core.h, which compiles faster where it exists apart. Newer fmt wants this.
  if(fmt_VERSION VERSION_GREATER_EQUAL 11)
    target_compile_definitions(${target} PRIVATE FMT_DEPRECATED_HEAVY_CORE)
  endif()
endfunction()

# Lets a static library be linked into a shared one. Nobody replaces its functions there, so they may still be inlined.
function(texbake_allow_in_plugins target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
endfunction()

# What Highway kernels need of GCC and Clang.
function(texbake_tune_for_kernels target)
  # Highway's emulated vectors are our portable target. Highway distrusts them under GCC before 12.3, whose
  # type-based alias analysis miscompiles them, so that analysis is off.
  target_compile_options(${target} PRIVATE -fno-strict-aliasing)
  # On Windows GCC aligns the stack for 16 bytes only, yet spills wider vectors as if it were aligned for them.
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move)
  endif()
  # GCC copies a struct of vectors 16 bytes at a time by default, and reading one back whole then stalls the processor.
  include(CheckCXXSourceCompiles)
  foreach(kind move store)
    block()
      set(CMAKE_REQUIRED_FLAGS "-Werror -m${kind}-max=512")
      check_cxx_source_compiles("int main() {}" TEXBAKE_HAS_${kind}_MAX FAIL_REGEX "-max=' is deprecated")
    endblock()
    if(TEXBAKE_HAS_${kind}_MAX)
      target_compile_options(${target} PRIVATE -m${kind}-max=512)
    endif()
  endforeach()
  # Highway's NEON target includes AES, and GCC cannot inline its vectors' constructors into a std::array's unless both
  # have that feature. No kernel uses those instructions, so processors without them run the program too.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    target_compile_options(${target} PRIVATE -march=armv8-a+crypto)
  endif()
  if(TEXBAKE_SIMD_TARGETS STREQUAL "avx2")
    target_compile_options(${target} PRIVATE -march=haswell -mtune=generic)
  endif()
endfunction()

# Lets a target hold Highway kernels.
function(texbake_use_highway target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_include_directories(${target} SYSTEM PRIVATE ${HWY_INCLUDE_DIR})
  target_compile_definitions(${target} PRIVATE HWY_BROKEN_EMU128=0 HWY_IS_DEBUG_BUILD=0 HWY_DISABLE_PCLMUL_AES)
  if(NOT MSVC)
    texbake_tune_for_kernels(${target})
  elseif(TEXBAKE_SIMD_TARGETS STREQUAL "avx2")
    target_compile_options(${target} PRIVATE /arch:AVX2)
  endif()
  if(TEXBAKE_SIMD_TARGETS MATCHES "^(avx2|neon)$")
    target_compile_definitions(${target} PRIVATE HWY_COMPILE_ONLY_STATIC)
  else()
    target_compile_definitions(${target} PRIVATE HWY_COMPILE_ALL_ATTAINABLE
      "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR))")
  endif()
endfunction()
