pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
if(SLIMPROF_HAS_GENERATE)
  list(FILTER sources EXCLUDE REGEX /no_binary.cc$)
else()
  list(FILTER sources EXCLUDE REGEX "/(elf_binary|probe_lines).cc$")
endif()
slimprof_add_layer(analysis SOURCES ${sources})
# Only its headers: its -pthread would not fit the precompiled ones.
target_include_directories(slimprof_analysis SYSTEM PRIVATE ${re2_INCLUDE_DIRS})

slimprof_add_component(slimprof_analyser analysis)
target_link_libraries(slimprof_analyser PUBLIC slimprof_demangler PRIVATE PkgConfig::re2)
if(SLIMPROF_HAS_GENERATE)
  target_link_libraries(slimprof_analyser PRIVATE slimprof_generator)
else()
  # Telling a trace from a profile, and describing it, need no ELF.
  target_sources(slimprof_analyser PRIVATE $<TARGET_OBJECTS:slimprof_trace>)
endif()
