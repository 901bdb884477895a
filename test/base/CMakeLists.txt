slimprof_add_test(base SOURCES
  strings_test.cc threads_test.cc)
