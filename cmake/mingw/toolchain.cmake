# Cross-builds for 64-bit Windows with Debian's MinGW-w64, and the libraries that prepare_libraries gathers.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

cmake_path(SET TEXBAKE_MINGW_LIBRARIES NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build-windows-libraries/Library)
set(CMAKE_FIND_ROOT_PATH ${TEXBAKE_MINGW_LIBRARIES})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
list(APPEND CMAKE_PREFIX_PATH ${TEXBAKE_MINGW_LIBRARIES})
set(ENV{PKG_CONFIG_LIBDIR} ${TEXBAKE_MINGW_LIBRARIES}/lib/pkgconfig)

# GCC's own runtimes go into each file, so that the DLL cannot clash with a host's other plug-ins over them.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -static)
