slimprof_add_part(reports SOURCES
  binary_flags.cc change_report.cc fit.cc function_page.cc function_report.cc gates.cc
  name_column.cc name_filter.cc name_search.cc placer.cc ranking_report.cc remapping.cc share_flag.cc)
