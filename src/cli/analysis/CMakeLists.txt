slimprof_add_part(analysis SOURCES changes.cc measure_fit.cc moved_lines.cc surroundings.cc)
