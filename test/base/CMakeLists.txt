slimprof_add_test(base)
