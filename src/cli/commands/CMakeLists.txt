slimprof_add_part(commands SOURCES
  bisect.cc by_content.cc check.cc command_table.cc diff.cc extract.cc info.cc main.cc merge.cc
  overlap.cc peek.cc show.cc top.cc trim.cc)
