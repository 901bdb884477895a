slimprof_add_part(commands SOURCES
  bisect.cc by_content.cc check.cc diff.cc extract.cc info.cc main.cc merge.cc overlap.cc show.cc
  top.cc trim.cc)
