find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
include(GoogleTest)

# Test code is not worth optimising: it would take longer to build than to run.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(test_support STATIC support/checks.cc support/files.cc support/gcov_file.cc
  support/llvm_output.cc support/process.cc support/profiles.cc support/random_text.cc)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC slimprof_internal GTest::gtest nlohmann_json::nlohmann_json
  PRIVATE GTest::gmock)
target_compile_definitions(test_support PUBLIC
  SLIMPROF_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SLIMPROF_PROGRAM_DIR="${PROJECT_BINARY_DIR}/bin")
slimprof_precompile(test_support <gtest/gtest.h> <nlohmann/json.hpp>)

set(SLIMPROF_ONLY_TESTS_WITH "" CACHE STRING "Build only the test files that contain this word")
add_custom_target(tests)

# slimprof_add_test(NAME [LIBRARY...] SOURCES FILE...) makes NAME_test, and tells CTest its tests.
function(slimprof_add_test name)
  cmake_parse_arguments(test "" "" SOURCES ${ARGN})
  add_executable(${name}_test ${test_SOURCES})
  target_link_libraries(${name}_test PRIVATE test_support GTest::gtest_main ${test_UNPARSED_ARGUMENTS})
  target_precompile_headers(${name}_test REUSE_FROM test_support)
  list(FILTER test_SOURCES INCLUDE REGEX _test.cc$)
  if(SLIMPROF_ONLY_TESTS_WITH)
    foreach(source IN LISTS test_SOURCES)
      file(STRINGS ${source} lines REGEX ${SLIMPROF_ONLY_TESTS_WITH})
      if(NOT lines)
        set_source_files_properties(${source} PROPERTIES HEADER_FILE_ONLY ON)
        list(REMOVE_ITEM test_SOURCES ${source})
      endif()
    endforeach()
    if(NOT test_SOURCES)
      return()
    endif()
  endif()
  add_dependencies(tests ${name}_test)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. NO_PRETTY_VALUES
    DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

foreach(folder base file instr storage io ops llvm cli trace program generate reports bench fuzz scripts docs)
  add_subdirectory(${folder})
endforeach()
