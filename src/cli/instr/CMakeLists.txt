slimprof_add_part(instr_commands SOURCES
  check.cc diff.cc info.cc instr_command.cc merge.cc overlap.cc show.cc supplement.cc top.cc)
