if(TARGET slimprof_cli)
  if(SLIMPROF_HAS_GENERATE)
    set(with_binary binary_test.cc remapping_test.cc)
  endif()
  slimprof_add_test(reports slimprof_analyser slimprof_command_line SOURCES analysis_test.cc
    diff_test.cc edges_test.cc gates_test.cc json_test.cc kind_test.cc names_test.cc peek_test.cc
    top_test.cc ${with_binary})
  add_dependencies(reports_test slimprof_cli)
endif()
