if(SLIMPROF_HAS_GENERATE)
  slimprof_add_test(program slimprof::generate SOURCES
    code_test.cc debug_info_test.cc image_test.cc names_test.cc probes_test.cc)
endif()
