slimprof_add_test(scripts SOURCES
  check_includes_test.cc fetch_corpus_test.cc install_deps_test.cc results_test.cc run_tests_test.cc
  tidy_test.cc)

add_executable(always_skips specimen/always_skips.cc)
target_link_libraries(always_skips PRIVATE GTest::gtest_main)
add_dependencies(scripts_test always_skips)
