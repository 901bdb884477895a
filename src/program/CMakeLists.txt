slimprof_add_part(program SOURCES
  closures.cc code.cc counter_variables.cc debug_files.cc
  debug_info.cc dwarf_file.cc elf_file.cc folded.cc functions.cc gcc.cc image.cc
  line_table.cc object_names.cc probes.cc program.cc range_reader.cc
  split_units.cc units.cc x86_length.cc)
target_link_libraries(slimprof_program PRIVATE ${elf_libraries})
