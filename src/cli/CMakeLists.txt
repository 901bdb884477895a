find_package(nlohmann_json 3 REQUIRED)

# An archive, so that the benchmarks take the flags and nothing else.
slimprof_add_part(framework)
include(framework/templates.cmake)
target_compile_definitions(slimprof_framework PRIVATE SLIMPROF_VERSION="${PROJECT_VERSION}")
target_link_libraries(slimprof_framework PRIVATE nlohmann_json::nlohmann_json)
add_library(slimprof_command_line STATIC $<TARGET_OBJECTS:slimprof_framework>)
target_link_libraries(slimprof_command_line PUBLIC slimprof_internal slimprof_demangle)

if(SLIMPROF_BUILD_CLI)
  add_executable(slimprof_cli)
  foreach(folder print shared commands)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cc)
    if(NOT SLIMPROF_HAS_GENERATE)
      list(FILTER sources EXCLUDE REGEX "/generate.cc$")
    endif()
    slimprof_add_part(cli_${folder} SOURCES ${sources})
    target_compile_definitions(slimprof_cli_${folder} PRIVATE
      SLIMPROF_HAS_GENERATE=$<BOOL:${SLIMPROF_HAS_GENERATE}>)
    target_sources(slimprof_cli PRIVATE $<TARGET_OBJECTS:slimprof_cli_${folder}>)
  endforeach()
  set_target_properties(slimprof_cli PROPERTIES OUTPUT_NAME slimprof)
  target_link_libraries(slimprof_cli PRIVATE slimprof_analyser $<TARGET_NAME_IF_EXISTS:slimprof_generator>
    slimprof_command_line)
endif()
