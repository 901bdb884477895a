slimprof_add_test(ops)
