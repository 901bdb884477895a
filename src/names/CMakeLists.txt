slimprof_add_part(names SOURCES
  name.cc name_index.cc name_merge.cc name_pool.cc name_table.cc packed_names.cc spellings.cc)
