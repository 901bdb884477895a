slimprof_add_part(framework SOURCES
  bounded_text.cc command.cc completions.cc console.cc demangle.cc flags.cc help_text.cc man_page.cc
  merge_flags.cc printer.cc process.cc
  regex.cc regex_dialect.cc response_files.cc summary_report.cc usable_cores.cc)
set_source_files_properties(command.cc PROPERTIES
  COMPILE_DEFINITIONS SLIMPROF_VERSION="${PROJECT_VERSION}")
