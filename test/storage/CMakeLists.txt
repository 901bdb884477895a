slimprof_add_test(storage SOURCES
  backend_test.cc edit_test.cc invariants_test.cc)
