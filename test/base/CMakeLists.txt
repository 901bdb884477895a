slimprof_add_test(base SOURCES
  hash_table_test.cc strings_test.cc threads_test.cc)
