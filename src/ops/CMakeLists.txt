slimprof_add_part(ops SOURCES
  bisect.cc check.cc compare.cc derive.cc extract.cc flatten.cc frames.cc merge.cc nest.cc rank.cc rename.cc
  scale.cc select.cc shorten_contexts.cc stream.cc trim.cc
  sum_of_parts.cc versions.cc)
