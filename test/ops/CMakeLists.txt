slimprof_add_test(ops SOURCES
  growth_test.cc input_groups_test.cc layout_test.cc losses_test.cc operations_test.cc part_test.cc transform_test.cc)
