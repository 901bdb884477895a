if(TARGET slimprof_cli)
  find_package(nlohmann_json REQUIRED)
  slimprof_add_test(instr raw_profile nlohmann_json::nlohmann_json SOURCES
  consumers_test.cc merge_test.cc normalize_test.cc read_test.cc reports_test.cc versus_llvm_test.cc)
  add_dependencies(instr_test slimprof_cli)
endif()
