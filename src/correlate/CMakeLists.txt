slimprof_add_part(correlate SOURCES correlated_programs.cc)
target_link_libraries(slimprof_correlate PRIVATE ${elf_libraries})
