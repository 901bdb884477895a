if(TARGET slimprof_cli)
  find_package(nlohmann_json REQUIRED)
  slimprof_add_test(reports slimprof_command_line nlohmann_json::nlohmann_json SOURCES
    edges_test.cc)
  add_dependencies(reports_test slimprof_cli)
endif()
