find_package(nlohmann_json 3 REQUIRED)
find_path(SLIMPROF_LIBIBERTY_HEADERS demangle.h PATH_SUFFIXES libiberty REQUIRED)

# An archive, so that the benchmarks take the flags and nothing else.
add_subdirectory(framework)
add_library(slimprof_command_line STATIC $<TARGET_OBJECTS:slimprof_framework>)
target_include_directories(slimprof_framework SYSTEM PRIVATE ${SLIMPROF_LIBIBERTY_HEADERS})
target_link_libraries(slimprof_framework PRIVATE nlohmann_json::nlohmann_json)
target_link_libraries(slimprof_command_line PUBLIC slimprof_internal PRIVATE ${SLIMPROF_DEMANGLER})

if(SLIMPROF_BUILD_CLI)
  add_subdirectory(source)
  add_subdirectory(reports)
  add_subdirectory(analysis)
  add_subdirectory(samples)
  add_subdirectory(generate)
  add_subdirectory(instr)
  add_subdirectory(commands)
  add_executable(slimprof_cli $<TARGET_OBJECTS:slimprof_samples> $<TARGET_OBJECTS:slimprof_commands>
    $<TARGET_OBJECTS:slimprof_generate_commands> $<TARGET_OBJECTS:slimprof_instr_commands>
    $<TARGET_OBJECTS:slimprof_reports> $<TARGET_OBJECTS:slimprof_source> $<TARGET_OBJECTS:slimprof_analysis>)
  set_target_properties(slimprof_cli PROPERTIES OUTPUT_NAME slimprof)
  target_link_libraries(slimprof_cli PRIVATE $<TARGET_NAME_IF_EXISTS:slimprof_generator>
    slimprof_command_line)
endif()
