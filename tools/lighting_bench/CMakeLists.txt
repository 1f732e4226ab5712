add_executable(lighting_bench EXCLUDE_FROM_ALL)
texbake_configure(lighting_bench)
target_link_libraries(lighting_bench PRIVATE texbake::formats fmt::fmt)
# The method that we compare with gets all the help that a compiler can give.
target_compile_options(lighting_bench PRIVATE
  "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O3;-ffast-math;-ffp-contract=fast;-march=native>")
