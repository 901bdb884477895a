slimprof_add_part(analysis SOURCES changes.cc find_remapping.cc measure_fit.cc moved_lines.cc surroundings.cc)
