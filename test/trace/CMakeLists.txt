if(SLIMPROF_HAS_GENERATE)
  add_library(perf_file STATIC perf_file.cc)
  target_include_directories(perf_file PUBLIC ..)
  target_link_libraries(perf_file PRIVATE PkgConfig::libzstd)
  slimprof_add_test(trace slimprof::generate perf_file PkgConfig::libzstd SOURCES
    address_spaces_test.cc perf_data_test.cc script_test.cc)
endif()
