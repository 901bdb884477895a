slimprof_add_part(samples SOURCES
  bisect_id.cc bisect_journal.cc bisect_step.cc function_printers.cc merging_command.cc nm_list.cc
  pattern.cc
  replaced_input.cc sample_command.cc summary_printers.cc writing_command.cc)
