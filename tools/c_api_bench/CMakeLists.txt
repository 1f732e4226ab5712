add_executable(c_api_bench)
texbake_configure(c_api_bench)
target_link_libraries(c_api_bench PRIVATE texbake::c texbake::formats fmt::fmt)
