find_package(nlohmann_json 3 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(slimprof_cli ${sources})
set_target_properties(slimprof_cli PROPERTIES OUTPUT_NAME slimprof)
target_compile_definitions(slimprof_cli PRIVATE SLIMPROF_VERSION="${PROJECT_VERSION}")
target_link_libraries(slimprof_cli PRIVATE slimprof_internal nlohmann_json::nlohmann_json)
# Only the static libsupc++ has the demangler's callback entry. It comes second, to supply nothing else.
target_link_libraries(slimprof_cli PRIVATE stdc++ supc++ rt)
