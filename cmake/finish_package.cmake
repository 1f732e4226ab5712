# CPack runs this on the installed tree before it packs each kind of package.
cmake_policy(VERSION 3.25)
set(root ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})

# Copies the notices of the Debian package that a file came from, and the licence texts that those refer to.
function(copy_licence file)
  # Debian records some files under /lib that are found under /usr/lib.
  file(REAL_PATH ${file} real)
  string(REGEX REPLACE "^/usr/" "/" pattern ${real})
  execute_process(COMMAND dpkg-query --search *${pattern} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:,]+" package "${owner}")
  if(NOT EXISTS /usr/share/doc/${package}/copyright)
    message(FATAL_ERROR "Cannot find the licence of ${file}. Make packages on Debian, from Debian's libraries.")
  endif()
  set(folder ${root}/share/doc/texbake/third-party)
  file(MAKE_DIRECTORY ${folder}/common-licenses)
  file(COPY_FILE /usr/share/doc/${package}/copyright ${folder}/${package}.txt)
  file(READ ${folder}/${package}.txt notices)
  string(REGEX MATCHALL "common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" texts "${notices}")
  foreach(text IN LISTS texts)
    file(COPY_FILE /usr/share/${text} ${folder}/${text})
  endforeach()
endfunction()

# Every Linux system has the C and C++ runtimes. Debian's libtiff would bring libjbig, which is under the GPL.
function(carry_shared_libraries)
  file(GLOB modules ${root}/${CPACK_TEXBAKE_CARRIED_FOLDER}/texbake-*)
  file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${root}/bin/texbake MODULES ${modules} RESOLVED_DEPENDENCIES_VAR libraries
    PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|tiff|stdc\\+\\+)\\.so")
  foreach(library IN LISTS libraries)
    file(COPY ${library} DESTINATION ${root}/${CPACK_TEXBAKE_CARRIED_FOLDER} FOLLOW_SYMLINK_CHAIN)
    copy_licence(${library})
  endforeach()
endfunction()

function(follow_debian_conventions)
  file(RENAME ${root}/share/doc/texbake/LICENSE ${root}/share/doc/texbake/copyright)
  file(RENAME ${root}/share/zsh/site-functions ${root}/share/zsh/vendor-completions)
endfunction()

foreach(file IN LISTS CPACK_TEXBAKE_COMPILED_IN)
  copy_licence(${file})
endforeach()
if(CPACK_GENERATOR STREQUAL "DEB")
  follow_debian_conventions()
else()
  carry_shared_libraries()
endif()
