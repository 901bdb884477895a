slimprof_add_part(file SOURCES
  byte_stream.cc cursor.cc descriptor.cc file_mapping.cc input.cc lists.cc magic.cc merge_driver.cc
  merge_inputs.cc output.cc permissions.cc packing/codec.cc packing/decoders.cc packing/encoders.cc
  packing/packing_output.cc packing/unpacker.cc packing/zlib_block.cc)
