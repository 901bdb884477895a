slimprof_add_part(reports SOURCES name_column.cc share_reports.cc)
