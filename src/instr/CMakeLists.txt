slimprof_add_part(instr SOURCES
  binary_parts.cc collector.cc correlation.cc indexed_reader.cc indexed_writer.cc instr.cc kinds.cc
  merge.cc overlap.cc raw_reader.cc read.cc scale.cc sum.cc text_reader.cc text_writer.cc
  trace_sample.cc uniformity.cc versions.cc write.cc
  conflicts.cc replacement.cc)
