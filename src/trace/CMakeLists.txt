slimprof_add_part(trace SOURCES
  address_spaces.cc events.cc huge_pages.cc line_reader.cc perf_data.cc perf_header.cc perf_records.cc
  perf_sample.cc perf_script.cc reading.cc script_line.cc trace_stream.cc)
