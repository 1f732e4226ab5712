# Writes a header with a hash of the product's sources, so that a cache never serves what another revision encoded.
# Run with -DROOT=<the project's folder> -DHEADER=<the file to write>.
file(GLOB_RECURSE sources RELATIVE ${ROOT} ${ROOT}/lib/*.cpp ${ROOT}/lib/*.h ${ROOT}/formats/*.cpp ${ROOT}/formats/*.h
  ${ROOT}/apps/*.cpp ${ROOT}/apps/*.h)
foreach(source IN LISTS sources)
  file(SHA1 ${ROOT}/${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA1 hash "${hashes}")
file(CONFIGURE OUTPUT ${HEADER} CONTENT "#pragma once\ninline constexpr const char* kSourceHash = \"${hash}\";\n")
