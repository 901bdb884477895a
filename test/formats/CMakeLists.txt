slimprof_add_test(formats)
