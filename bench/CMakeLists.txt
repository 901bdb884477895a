find_package(benchmark REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)
pkg_check_modules(tcmalloc REQUIRED IMPORTED_TARGET libtcmalloc)
pkg_check_modules(libunwind REQUIRED IMPORTED_TARGET libunwind)

add_library(bench_common OBJECT common/command_line.cc)
target_include_directories(bench_common PUBLIC .)
target_link_libraries(bench_common PUBLIC slimprof_command_line)

add_library(bench_parts OBJECT common/parse_json.cc
  heap/allocation_hooks.cc heap/baseline.cc heap/frames.cc heap/heap_meter.cc heap/heap_profile.cc
  heap/pprof.cc measure/backend_subject.cc measure/child.cc measure/decode_only.cc
  measure/lookup_plan.cc measure/workload.cc read/main.cc read/passes.cc read/settings.cc
  read/sites.cc read/table.cc report/anatomy.cc report/flame_graphs.cc report/html.cc
  report/memory_sections.cc report/purposes.cc report/report.cc)
include(report/assets.cmake)
target_include_directories(bench_parts PRIVATE . include)
target_include_directories(bench_parts SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(bench_parts PRIVATE slimprof_internal nlohmann_json::nlohmann_json
  PkgConfig::libmd PkgConfig::tcmalloc PkgConfig::libunwind)

add_library(slimprof_bench STATIC $<TARGET_OBJECTS:bench_parts> $<TARGET_OBJECTS:bench_common>
  $<TARGET_OBJECTS:slimprof_framework>)
add_library(slimprof::bench ALIAS slimprof_bench)
set_target_properties(slimprof_bench PROPERTIES EXPORT_NAME bench)
# libunwind also has the functions that throw exceptions, so libgcc_s comes first.
target_link_libraries(slimprof_bench PUBLIC slimprof_conformance
  PRIVATE absl::symbolize PkgConfig::tcmalloc slimprof_demangler gcc_s PkgConfig::libunwind)
# The heap meter counts anonymous mappings.
target_link_options(slimprof_bench INTERFACE
  LINKER:--wrap=mmap,--wrap=mmap64,--wrap=munmap,--wrap=mremap,--undefined=__wrap_mmap)

add_executable(bench_read bench_read.cc)
target_link_libraries(bench_read PRIVATE slimprof_bench)

add_executable(bench_suite bench_suite.cc)
target_include_directories(bench_suite PRIVATE .)
target_link_libraries(bench_suite PRIVATE slimprof_bench slimprof_internal benchmark::benchmark)

if(LLVM_FOUND)
  add_library(bench_llvm STATIC measure/llvm_subject.cc)
  target_include_directories(bench_llvm PUBLIC .)
  target_include_directories(bench_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_link_libraries(bench_llvm PUBLIC slimprof_bench slimprof_internal PRIVATE LLVM)

  add_executable(bench_read_llvm bench_read_llvm.cc)
  set_target_properties(bench_read_llvm PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(bench_read_llvm PRIVATE bench_llvm)
  target_link_libraries(bench_suite PRIVATE bench_llvm)
  target_compile_definitions(bench_suite PRIVATE SLIMPROF_BENCH_LLVM)
endif()

if(SLIMPROF_HAS_GENERATE)
  add_executable(gate_tools gate_tools.cc)
  target_link_libraries(gate_tools PRIVATE slimprof::generate slimprof_bench raw_profile random_program)
endif()

add_executable(profile_shape profile_shape.cc)
target_link_libraries(profile_shape PRIVATE bench_common)

add_executable(gen_profile gen_profile.cc
  synthetic/generate.cc synthetic/preset.cc synthetic/program.cc synthetic/synthetic_names.cc)
target_link_libraries(gen_profile PRIVATE bench_common)

# What scripts/demo.sh runs.
if(PROJECT_IS_TOP_LEVEL)
  add_custom_target(demo DEPENDS bench_read gen_profile $<TARGET_NAME_IF_EXISTS:bench_read_llvm>)
endif()

foreach(target bench_common bench_parts bench_read bench_suite bench_llvm bench_read_llvm gate_tools
    profile_shape gen_profile slimprof_conformance raw_profile)
  if(TARGET ${target})
    target_precompile_headers(${target} REUSE_FROM slimprof_base)
  endif()
endforeach()
