cmake_minimum_required(VERSION 3.25)
project(annotate CXX)

if(NOT TARGET slimprof::llvm)
  find_package(slimprof REQUIRED COMPONENTS llvm)
endif()

# As LLVM's own code is built.
add_library(annotate MODULE annotate.cc)
set_target_properties(annotate PROPERTIES PREFIX "" CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
target_compile_options(annotate PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(annotate PRIVATE slimprof::llvm)
