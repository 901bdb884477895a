slimprof_add_test(scripts)

add_executable(always_skips specimen/always_skips.cc)
target_link_libraries(always_skips PRIVATE GTest::gtest_main)
add_dependencies(scripts_test always_skips)
