slimprof_add_part(io SOURCES
  decimal_guids.cc name_numbering.cc read.cc readers.cc size_limit.cc write.cc write_job.cc
  binary/binary_source.cc binary/extended_reader.cc binary/extended_writer.cc binary/file_names.cc
  binary/function_offsets.cc binary/node_decoder.cc binary/node_encoder.cc binary/plain_reader.cc
  binary/plain_writer.cc binary/sections.cc binary/transcoder.cc gcov/gcc_names.cc
  gcov/gcov_reader.cc gcov/gcov_writer.cc gcov/source_files.cc gcov/split_sum.cc text/grammar.cc
  text/line_parser.cc text/old_text.cc text/text_reader.cc text/text_writer.cc)
