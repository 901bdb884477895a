slimprof_add_part(base SOURCES
  child_process.cc histogram.cc out_of_memory.cc parallel.cc prefault.cc strings.cc thread.cc)
