# Most of a source's compile time goes into the same headers and templates as its neighbours'. So a
# target's sources compile as one unit, and the headers from outside are precompiled.
#
# Both would hide a missing include, which scripts/lint.sh therefore looks for. CMake's own
# CMAKE_UNITY_BUILD=OFF and CMAKE_DISABLE_PRECOMPILE_HEADERS=ON turn them off.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# GCC lets inlining grow a large unit by only 40%. That is spent before it reaches the printers'
# inner loops, and `show` then runs half as many instructions again.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200>)

# slimprof_precompile(OWNER [HEADER...]) precompiles the common headers, and those given, with
# OWNER's flags. A target with the same flags takes them by REUSE_FROM.
function(slimprof_precompile owner)
  target_precompile_headers(${owner} PRIVATE <algorithm> <filesystem> <functional> <map> <memory>
    <mutex> <optional> <span> <string> <vector> <absl/container/flat_hash_map.h>
    <absl/functional/function_ref.h> <absl/status/statusor.h> <absl/strings/str_cat.h>
    <absl/strings/str_format.h> <absl/strings/str_split.h> ${ARGN})
endfunction()
