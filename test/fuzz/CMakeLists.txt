add_library(round_trip STATIC describe.cc operations.cc reference.cc round_trip.cc)
target_include_directories(round_trip PUBLIC ..)
target_link_libraries(round_trip PUBLIC slimprof_internal)

add_executable(write_seeds write_seeds.cc ../trace/perf_file.cc)
target_link_libraries(write_seeds PRIVATE raw_profile round_trip PkgConfig::libzstd)

slimprof_add_test(fuzz round_trip SOURCES operations_test.cc)

# Only `--target fuzzers` links them, which takes Clang: see scripts/fuzz.sh.
add_custom_target(fuzzers DEPENDS write_seeds)
function(slimprof_add_fuzzer name source)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(fuzz_${name} PRIVATE round_trip -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

set(formats ExtendedBinary Text Gcov RawBinary CompactBinary)
foreach(format IN LISTS formats)
  slimprof_add_fuzzer(${format} fuzz_reader.cc)
  target_compile_definitions(fuzz_${format} PRIVATE SLIMPROF_FUZZ_FORMAT=k${format})
endforeach()

set(instr_formats instr_Raw instr_Indexed instr_Text)
foreach(name IN LISTS instr_formats)
  slimprof_add_fuzzer(${name} fuzz_instr.cc)
  string(REPLACE instr_ k format ${name})
  target_compile_definitions(fuzz_${name} PRIVATE SLIMPROF_FUZZ_FORMAT=${format})
endforeach()

set(others operations string_scan unpack)
foreach(name IN LISTS others)
  slimprof_add_fuzzer(${name} fuzz_${name}.cc)
endforeach()

if(SLIMPROF_HAS_GENERATE)
  foreach(name trace probes)
    slimprof_add_fuzzer(${name} fuzz_${name}.cc)
    target_link_libraries(fuzz_${name} PRIVATE slimprof::generate)
    list(APPEND others ${name})
  endforeach()
endif()

string(JOIN "\n" names ${formats} ${instr_formats} ${others})
file(WRITE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fuzzers.txt "${names}\n")
