slimprof_add_part(program SOURCES
  code.cc counter_variables.cc
  debug_info.cc elf_file.cc functions.cc image.cc line_table.cc
  object_names.cc probes.cc program.cc)
target_link_libraries(slimprof_program PRIVATE ${elf_libraries})
