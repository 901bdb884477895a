find_package(GTest REQUIRED)
include(GoogleTest)

# Test code is not worth optimising: it would take longer to build than to run.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(test_support STATIC support/checks.cc support/files.cc support/gcov_file.cc
  support/llvm_output.cc support/process.cc support/profiles.cc support/random_text.cc)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC slimprof_internal GTest::gtest PRIVATE GTest::gmock)
set_source_files_properties(support/files.cc support/process.cc PROPERTIES
  COMPILE_DEFINITIONS
  "SLIMPROF_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";SLIMPROF_PROGRAM_DIR=\"${PROJECT_BINARY_DIR}/bin\"")

# slimprof_add_test(NAME [LIBRARY...] SOURCES FILE...) makes NAME_test, and tells CTest its tests.
function(slimprof_add_test name)
  cmake_parse_arguments(test "" "" SOURCES ${ARGN})
  add_executable(${name}_test ${test_SOURCES})
  target_link_libraries(${name}_test PRIVATE test_support GTest::gtest_main ${test_UNPARSED_ARGUMENTS})
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. NO_PRETTY_VALUES
    DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

foreach(folder base file instr storage io ops generate llvm cli reports bench fuzz scripts docs)
  add_subdirectory(${folder})
endforeach()
