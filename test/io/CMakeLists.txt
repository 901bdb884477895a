slimprof_add_test(io round_trip)
