if(TARGET slimprof_cli)
  slimprof_add_mock(mock_memory)
  slimprof_add_test(cli slimprof_analyser slimprof_command_line mock_memory_path mock_system_path SOURCES
  file_systems_test.cc invocation_test.cc memory_test.cc
  bisect_test.cc compiler_test.cc extract_test.cc faults_test.cc kept_data_test.cc merge_inputs_test.cc
  merge_properties_test.cc merge_rules_test.cc name_table_test.cc sum_of_parts_test.cc
  merge_test.cc misled_compiler_test.cc normalize_test.cc pattern_test.cc properties_test.cc
  threads_test.cc tools_test.cc usable_cores_test.cc versus_llvm_test.cc)
  add_dependencies(cli_test slimprof_cli)
endif()
