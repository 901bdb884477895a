slimprof_add_test(file SOURCES
  changed_file_test.cc compression_test.cc output_test.cc)

# slimprof_add_mock(NAME) makes NAME.cc a library to preload. A test that links NAME_path gets its path in
# the macro SLIMPROF_NAME.
function(slimprof_add_mock name)
  add_library(${name} MODULE ${name}.cc)
  target_compile_options(${name} PRIVATE -U_FORTIFY_SOURCE -fno-sanitize=all -fvisibility=default)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  string(TOUPPER SLIMPROF_${name} macro)
  add_library(${name}_path INTERFACE)
  target_compile_definitions(${name}_path INTERFACE ${macro}="$<TARGET_FILE:${name}>")
  add_dependencies(${name}_path ${name})
endfunction()
slimprof_add_mock(mock_system)
