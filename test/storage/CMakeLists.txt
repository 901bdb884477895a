slimprof_add_test(storage)
