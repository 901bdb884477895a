find_package(GTest REQUIRED)
include(GoogleTest)

# Test code is not worth optimising: it would take longer to build than to run.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cc)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC slimprof_internal GTest::gtest)
set_source_files_properties(support/files.cc support/process.cc PROPERTIES
  COMPILE_DEFINITIONS
  "SLIMPROF_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";SLIMPROF_PROGRAM_DIR=\"${PROJECT_BINARY_DIR}/bin\"")

# Links NAME_test, and makes its tests known to CTest.
function(slimprof_register_test name)
  target_link_libraries(${name}_test PRIVATE test_support GTest::gtest_main ${ARGN})
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. NO_PRETTY_VALUES
    DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

# Makes NAME_test from the sources in the current directory.
function(slimprof_add_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  slimprof_register_test(${name} ${ARGN})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX "/test/install/[^/]*$")
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
