slimprof_add_test(file)
