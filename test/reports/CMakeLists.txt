if(TARGET slimprof_cli)
  slimprof_add_test(reports slimprof_command_line SOURCES
    diff_test.cc edges_test.cc gates_test.cc names_test.cc peek_test.cc top_test.cc)
  if(SLIMPROF_HAS_GENERATE)
    target_sources(reports_test PRIVATE binary_test.cc)
  endif()
  add_dependencies(reports_test slimprof_cli)
endif()
