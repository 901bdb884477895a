find_package(nlohmann_json 3 REQUIRED)
list(APPEND dependencies nlohmann_json::nlohmann_json)

# An archive, so that the benchmarks take the flags and nothing else.
add_subdirectory(framework)
add_library(slimprof_command_line STATIC $<TARGET_OBJECTS:slimprof_framework>)
target_link_libraries(slimprof_command_line PUBLIC slimprof_internal)

if(SLIMPROF_BUILD_CLI)
  add_subdirectory(reports)
  add_subdirectory(samples)
  add_subdirectory(generate)
  add_subdirectory(instr)
  add_subdirectory(commands)
  add_executable(slimprof_cli $<TARGET_OBJECTS:slimprof_samples> $<TARGET_OBJECTS:slimprof_commands>
    $<TARGET_OBJECTS:slimprof_generate_commands> $<TARGET_OBJECTS:slimprof_instr_commands>
    $<TARGET_OBJECTS:slimprof_reports>)
  set_target_properties(slimprof_cli PROPERTIES OUTPUT_NAME slimprof)
  target_link_libraries(slimprof_cli PRIVATE $<TARGET_NAME_IF_EXISTS:slimprof_generator>
    slimprof_command_line ${SLIMPROF_DEMANGLER})
endif()
