add_library(texbake STATIC)
add_library(texbake::texbake ALIAS texbake)
texbake_configure(texbake)
target_compile_features(texbake PUBLIC cxx_std_20)
target_include_directories(texbake PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_include_directories(texbake SYSTEM PRIVATE ${HWY_INCLUDE_DIR} ${ASTCENC_INCLUDE_DIR})
target_link_libraries(texbake PRIVATE fmt::fmt TBB::tbb texbake::astcenc)
target_compile_definitions(texbake PRIVATE TEXBAKE_VERSION="${PROJECT_VERSION}" ASTCENC_DYNAMIC_LIBRARY)

# Highway's emulated vectors are our portable target. Highway distrusts them under GCC before 12.3, whose
# type-based alias analysis miscompiles them, so that analysis is off.
target_compile_options(texbake PRIVATE -fno-strict-aliasing)
target_compile_definitions(texbake PRIVATE HWY_BROKEN_EMU128=0 HWY_IS_DEBUG_BUILD=0 HWY_DISABLE_PCLMUL_AES)
# GCC copies a struct of vectors 16 bytes at a time by default, and reading one back whole then stalls the processor.
include(CheckCXXSourceCompiles)
foreach(kind move store)
  block()
    set(CMAKE_REQUIRED_FLAGS "-Werror -m${kind}-max=512")
    check_cxx_source_compiles("int main() {}" TEXBAKE_HAS_${kind}_MAX FAIL_REGEX "-max=' is deprecated")
  endblock()
  if(TEXBAKE_HAS_${kind}_MAX)
    target_compile_options(texbake PRIVATE -m${kind}-max=512)
  endif()
endforeach()
# Highway's NEON target includes AES, and GCC cannot inline its vectors' constructors into a std::array's unless both
# have that feature. No kernel uses those instructions, so processors without them run the program too.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  target_compile_options(texbake PRIVATE -march=armv8-a+crypto)
endif()
if(TEXBAKE_SIMD_TARGETS STREQUAL "avx2")
  target_compile_options(texbake PRIVATE -march=haswell -mtune=generic)
endif()
if(TEXBAKE_SIMD_TARGETS MATCHES "^(avx2|neon)$")
  target_compile_definitions(texbake PRIVATE HWY_COMPILE_ONLY_STATIC)
else()
  target_compile_definitions(texbake PRIVATE HWY_COMPILE_ALL_ATTAINABLE
    "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128|HWY_SCALAR))")
endif()
