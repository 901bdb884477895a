if(TARGET slimprof_cli AND SLIMPROF_HAS_GENERATE)
  slimprof_add_test(generate slimprof::generate random_program
    perf_file mock_memory_path SOURCES
    binaries_test.cc consumers_test.cc contexts_test.cc correlation_test.cc
    estimate_test.cc extract_test.cc flow_fit_test.cc folding_test.cc
    found_files_test.cc gcc_test.cc loop_test.cc memory_test.cc
    perf_data_test.cc pre_inliner_test.cc recordings_test.cc script_test.cc)
  add_dependencies(generate_test slimprof_cli)
endif()
