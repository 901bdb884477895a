# Precompiles the headers from outside that most sources read. It halves the
# time of a build in CI, but hides a missing include, so the first goes without.
function(slimprof_precompile owner)
  if(NOT TARGET ${owner})
    return()
  endif()
  set(users ${ARGN})
  list(FILTER users EXCLUDE REGEX "^<")
  list(FILTER ARGN INCLUDE REGEX "^<")
  target_precompile_headers(${owner} PRIVATE <algorithm> <filesystem> <functional> <map> <memory>
    <mutex> <optional> <span> <string> <vector> <absl/container/flat_hash_map.h>
    <absl/functional/function_ref.h> <absl/status/statusor.h> <absl/strings/str_cat.h>
    <absl/strings/str_format.h> <absl/strings/str_split.h> ${ARGN})
  foreach(user IN LISTS users)
    if(TARGET ${user})
      target_precompile_headers(${user} REUSE_FROM ${owner})
    endif()
  endforeach()
endfunction()

slimprof_precompile(slimprof_base slimprof_names slimprof_file slimprof_instr slimprof_tree slimprof_profile
  slimprof_editable slimprof_backends slimprof_io slimprof_ops slimprof_trace slimprof_program
  slimprof_generate)
slimprof_precompile(slimprof_framework <nlohmann/json.hpp> slimprof_samples slimprof_commands
  slimprof_reports slimprof_source slimprof_analysis slimprof_generate_commands slimprof_instr_commands
  bench_common bench_parts bench_suite gen_profile profile_shape)
slimprof_precompile(test_support <gtest/gtest.h> <nlohmann/json.hpp>
  bench_test cli_test base_test docs_test file_test generate_test instr_test io_test ops_test reports_test storage_test)
