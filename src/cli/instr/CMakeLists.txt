slimprof_add_part(instr_commands SOURCES
  changes.cc check.cc diff.cc info.cc instr_command.cc measure_fit.cc merge.cc overlap.cc peek.cc
  show.cc supplement.cc top.cc)
