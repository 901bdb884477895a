slimprof_add_part(backends SOURCES
  all_backends.cc arena.cc densemap.cc flatmap.cc lazy.cc sortedvec.cc)
