if(TARGET slimprof_cli)
  slimprof_add_test(instr raw_profile SOURCES
  compilers_test.cc consumers_test.cc kept_data_test.cc llvm23_test.cc
  merge_test.cc normalize_test.cc read_test.cc reports_test.cc
  versions_test.cc versus_llvm_test.cc)
  add_dependencies(instr_test slimprof_cli)
endif()
