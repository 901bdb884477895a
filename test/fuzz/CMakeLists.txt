add_library(round_trip STATIC round_trip.cc)
target_include_directories(round_trip PUBLIC ..)
target_link_libraries(round_trip PUBLIC slimprof_internal)

add_executable(write_seeds write_seeds.cc)
target_link_libraries(write_seeds PRIVATE round_trip)

# Only `--target fuzzers` links them, which takes Clang: see scripts/fuzz.sh.
add_custom_target(fuzzers DEPENDS write_seeds)
foreach(format Text RawBinary CompactBinary ExtendedBinary Gcov)
  add_executable(fuzz_${format} EXCLUDE_FROM_ALL fuzz_reader.cc)
  target_compile_definitions(fuzz_${format} PRIVATE SLIMPROF_FUZZ_FORMAT=k${format})
  target_link_libraries(fuzz_${format} PRIVATE round_trip -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${format})
endforeach()
