slimprof_add_part(profile SOURCES
  context.cc function_samples.cc function_source.cc packed_functions.cc packed_storage.cc part.cc
  profile.cc scan.cc summary_builder.cc survey.cc symbol_list.cc tree_list.cc union_source.cc
  view.cc)
