cmake_minimum_required(VERSION 3.25)
project(own_backend CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
find_package(slimprof REQUIRED COMPONENTS bench)

add_library(backends btree.cc stdmap.cc steps.cc)
target_compile_features(backends PRIVATE cxx_std_20)
target_link_libraries(backends PUBLIC slimprof::slimprof PRIVATE absl::btree)

add_executable(bench_own bench_own.cc)
target_link_libraries(bench_own PRIVATE backends slimprof::bench)

add_executable(check_own check_own.cc)
target_link_libraries(check_own PRIVATE backends slimprof::conformance)
enable_testing()
add_test(NAME conformance COMMAND check_own)
