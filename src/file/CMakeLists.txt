slimprof_add_part(file SOURCES
  blend.cc byte_stream.cc cursor.cc descriptor.cc factor.cc file_mapping.cc input.cc lists.cc
  magic.cc merge_driver.cc merge_inputs.cc merge_rules.cc
  output.cc permissions.cc compression/codec.cc
  compression/decoders.cc compression/encoders.cc compression/packing_output.cc
  compression/unpacker.cc compression/zlib_block.cc
  read_watch.cc temporary_name.cc)
