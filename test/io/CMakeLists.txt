slimprof_add_test(io round_trip SOURCES
  binary_limits_test.cc binary_test.cc corpus_test.cc damage_test.cc gcov_test.cc
  joined_test.cc later_layouts_test.cc limits_test.cc needed_functions_test.cc text_test.cc)
