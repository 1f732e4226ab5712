# texbake_add_textures(<target> [ALL] SOURCES <image>... FORMAT <container> [OUTPUT_DIRECTORY <folder>] [OPTIONS ...])
# texbake_add_textures(<target> [ALL] MANIFEST <file> [OUTPUT_DIRECTORY <folder>] [OPTIONS ...])
#
# Adds a target that bakes textures, and bakes again when the options, texbake or any file that it read changes.
# Images and manifests are relative to the current source folder. OUTPUT_DIRECTORY is relative to the current build
# folder, and defaults to <target> there. texbake runs in the build folder, so give files in OPTIONS absolute paths.
#
# SOURCES makes one command for each image. A texture keeps its image's path below the source folder, or only its
# name if the image lies elsewhere. The target's property TEXBAKE_OUTPUTS lists the textures.
#
# MANIFEST makes one `texbake batch` command, which also notices images that are added or removed. Each of the
# manifest's targets gets a folder in OUTPUT_DIRECTORY. TEXBAKE_OUTPUTS is the report, which names the textures.

cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

function(_texbake_add_command output input)
  string(SHA1 name "${output}")
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/texbake/${name}.d")
  cmake_path(GET output PARENT_PATH folder)
  cmake_path(GET input FILENAME input_name)
  add_custom_command(OUTPUT "${output}"
    COMMAND ${CMAKE_COMMAND} -E make_directory "${folder}" "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/texbake"
    COMMAND texbake::cli ${ARGN} --depfile "${depfile}"
    DEPENDS texbake::cli "${input}"
    DEPFILE "${depfile}"
    COMMENT "Baking ${input_name}"
    VERBATIM)
endfunction()

function(_texbake_texture_path result image folder container)
  cmake_path(IS_PREFIX CMAKE_CURRENT_SOURCE_DIR "${image}" is_below)
  if(is_below)
    cmake_path(RELATIVE_PATH image OUTPUT_VARIABLE name)
  else()
    cmake_path(GET image FILENAME name)
  endif()
  string(TOLOWER "${container}" extension)
  string(REGEX REPLACE "^pvr[23]$" pvr extension "${extension}")
  cmake_path(REPLACE_EXTENSION name LAST_ONLY "${extension}")
  set(${result} "${folder}/${name}" PARENT_SCOPE)
endfunction()

function(texbake_add_textures target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ALL" "MANIFEST;FORMAT;OUTPUT_DIRECTORY" "SOURCES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "texbake_add_textures does not know ${arg_UNPARSED_ARGUMENTS}; put options after OPTIONS")
  endif()
  if(NOT DEFINED arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY ${target})
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)

  set(outputs)
  if(DEFINED arg_MANIFEST AND NOT DEFINED arg_SOURCES AND NOT DEFINED arg_FORMAT)
    cmake_path(ABSOLUTE_PATH arg_MANIFEST NORMALIZE)
    set(outputs "${CMAKE_CURRENT_BINARY_DIR}/${target}.jsonl")
    _texbake_add_command("${outputs}" "${arg_MANIFEST}" batch "${arg_MANIFEST}" -o "${arg_OUTPUT_DIRECTORY}/{target}"
      --cache "${CMAKE_BINARY_DIR}/texbake-cache" --report "${outputs}" ${arg_OPTIONS})
  elseif(DEFINED arg_SOURCES AND DEFINED arg_FORMAT AND NOT DEFINED arg_MANIFEST)
    foreach(image IN LISTS arg_SOURCES)
      cmake_path(ABSOLUTE_PATH image NORMALIZE)
      _texbake_texture_path(texture "${image}" "${arg_OUTPUT_DIRECTORY}" "${arg_FORMAT}")
      if(texture IN_LIST outputs)
        message(FATAL_ERROR "${image} and another image would both become ${texture}; rename one")
      endif()
      _texbake_add_command("${texture}" "${image}" encode "${image}" -f ${arg_FORMAT} -o "${texture}" ${arg_OPTIONS})
      list(APPEND outputs "${texture}")
    endforeach()
  else()
    message(FATAL_ERROR "texbake_add_textures(${target}) needs either SOURCES and FORMAT, or MANIFEST")
  endif()

  add_custom_target(${target} DEPENDS ${outputs})
  set_target_properties(${target} PROPERTIES TEXBAKE_OUTPUTS "${outputs}")
  if(arg_ALL)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL FALSE)
  endif()
endfunction()

cmake_policy(POP)
