enable_language(C)
add_library(random_program STATIC random_program.cc)
target_include_directories(random_program PUBLIC ..)
target_link_libraries(random_program PRIVATE absl::strings)

# The tests and the heap gate find it beside the programs.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(recorder MODULE recorder.c)
  set_target_properties(recorder PROPERTIES C_STANDARD 23 PREFIX "" UNITY_BUILD OFF
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  target_compile_options(recorder PRIVATE -O2)
  target_link_options(recorder PRIVATE LINKER:-z,now)
  add_dependencies(random_program recorder)
endif()
