slimprof_add_test(file SOURCES
  changed_file_test.cc merge_driver_test.cc output_test.cc packing_test.cc)
