# find_package(texbake) gives the program texbake::cli, texbake_add_textures, the C library texbake::c, and the C++
# libraries texbake::texbake and texbake::formats. With COMPONENTS cli or c it leaves out the last two, and needs none of
# their dependencies.
include(${CMAKE_CURRENT_LIST_DIR}/texbake-c.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/texbake-cli.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/texbake_add_textures.cmake)

foreach(texbake_component IN LISTS texbake_FIND_COMPONENTS)
  if(texbake_component MATCHES "^(cli|c|libraries)$")
    set(texbake_${texbake_component}_FOUND TRUE)
  elseif(texbake_FIND_REQUIRED_${texbake_component})
    set(texbake_FOUND FALSE)
    set(texbake_NOT_FOUND_MESSAGE "texbake has no component ${texbake_component}; ask for cli, c or libraries")
    return()
  endif()
endforeach()

if(NOT texbake_FIND_COMPONENTS OR "libraries" IN_LIST texbake_FIND_COMPONENTS)
  include(${CMAKE_CURRENT_LIST_DIR}/texbake-features.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/linked_libraries.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/texbake-libraries.cmake)
endif()
