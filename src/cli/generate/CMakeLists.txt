if(SLIMPROF_HAS_GENERATE)
  slimprof_add_part(generate_commands SOURCES
    correlation.cc generate.cc object_names.cc profgen_flags.cc trace_info.cc)
else()
  slimprof_add_part(generate_commands SOURCES absent.cc)
endif()
