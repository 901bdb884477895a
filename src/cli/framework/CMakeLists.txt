slimprof_add_part(framework SOURCES
  bounded_text.cc command.cc completions.cc console.cc demangle.cc flags.cc help_text.cc json.cc man_page.cc
  function_filter.cc regex_branches.cc merge_flags.cc printer.cc process.cc
  regex.cc regex_dialect.cc response_files.cc summary_report.cc usable_cores.cc)
target_compile_definitions(slimprof_framework PRIVATE SLIMPROF_VERSION="${PROJECT_VERSION}")
