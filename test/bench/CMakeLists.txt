if(TARGET bench_read)
  slimprof_add_test(bench slimprof::bench mock_system_path SOURCES
  bench_test.cc browser.cc gate_test.cc heap_profile_test.cc report_test.cc)

  # bench_read with a wasteful arena, for the heap gate to catch.
  add_executable(bench_read_regressed
    ${PROJECT_SOURCE_DIR}/bench/bench_read.cc regression/cached_names.cc)
  target_link_libraries(bench_read_regressed PRIVATE slimprof_bench slimprof_internal)
  target_link_options(bench_read_regressed PRIVATE LINKER:--wrap=_ZN8slimprof12ArenaBackendEv)
  add_dependencies(bench_test bench_read_regressed bench_read bench_suite gen_profile profile_shape)
endif()
