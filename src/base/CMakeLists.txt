slimprof_add_part(base SOURCES
  child_process.cc errors.cc histogram.cc memory.cc parallel.cc strings.cc thread.cc)
