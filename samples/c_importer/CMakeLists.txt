cmake_minimum_required(VERSION 3.25)
project(c_importer LANGUAGES C)

if(NOT TARGET texbake::c)
  find_package(texbake REQUIRED COMPONENTS c)
endif()
find_package(Threads REQUIRED)

add_executable(importer importer.c job_queue.c)
set_target_properties(importer PROPERTIES C_STANDARD 99)
target_link_libraries(importer PRIVATE texbake::c Threads::Threads)
