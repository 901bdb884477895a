slimprof_add_test(storage slimprof::conformance SOURCES
  backend_test.cc edit_test.cc invariants_test.cc map_backend_test.cc names_test.cc packing_test.cc)
