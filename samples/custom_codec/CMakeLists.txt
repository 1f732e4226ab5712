cmake_minimum_required(VERSION 3.25)
project(custom_codec LANGUAGES CXX)

if(NOT TARGET texbake::formats)
  find_package(texbake REQUIRED)
endif()

add_executable(bake_rgb332 main.cpp)
target_link_libraries(bake_rgb332 PRIVATE texbake::formats)
