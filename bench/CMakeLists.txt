find_package(benchmark REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(tcmalloc REQUIRED IMPORTED_TARGET libtcmalloc)

add_library(bench_common STATIC common/command_line.cc)
target_include_directories(bench_common PUBLIC .)
target_link_libraries(bench_common PUBLIC slimprof_command_line)

add_library(bench_measure STATIC
  measure/backend_subject.cc measure/child.cc measure/decode_only.cc
  heap/heap_meter.cc measure/lookup_plan.cc read/main.cc
  measure/workload.cc)
target_link_libraries(bench_measure
  PUBLIC bench_common PkgConfig::tcmalloc
  PRIVATE absl::cleanup nlohmann_json::nlohmann_json)
# The heap meter counts anonymous mappings. It has no wrapper for mremap, so a
# use of that fails to link rather than go uncounted.
target_link_options(bench_measure INTERFACE
  LINKER:--wrap=mmap,--wrap=munmap,--wrap=mremap)

add_executable(bench_read bench_read.cc)
target_link_libraries(bench_read PRIVATE bench_measure)

add_executable(bench_suite bench_suite.cc)
target_link_libraries(bench_suite PRIVATE bench_measure benchmark::benchmark)

if(LLVM_FOUND)
  add_library(bench_llvm STATIC measure/llvm_subject.cc)
  target_include_directories(bench_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(bench_llvm PUBLIC bench_measure PRIVATE LLVM)

  add_executable(bench_read_llvm bench_read_llvm.cc)
  target_link_libraries(bench_read_llvm PRIVATE bench_llvm)
  target_link_libraries(bench_suite PRIVATE bench_llvm)
  target_compile_definitions(bench_suite PRIVATE SLIMPROF_BENCH_LLVM)
endif()

add_executable(profile_shape profile_shape.cc)
target_link_libraries(profile_shape PRIVATE bench_common nlohmann_json::nlohmann_json)

add_executable(gen_profile gen_profile.cc
  synthetic/generate.cc synthetic/preset.cc synthetic/program.cc synthetic/synthetic_names.cc)
target_link_libraries(gen_profile PRIVATE bench_common)
