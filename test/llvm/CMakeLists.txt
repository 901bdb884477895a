if(LLVM_FOUND)
  slimprof_add_test(llvm slimprof::llvm SOURCES
  answers_test.cc module_profile_test.cc plugin_test.cc sampled_program.cc)
  add_dependencies(llvm_test annotate)
elseif(SLIMPROF_WITH_LLVM)
  # Stands for the suite in the list of skips, and words it as GoogleTest would.
  add_test(NAME llvm.All COMMAND printf [[llvm: Skipped\nneeds llvm-22-dev\n]])
  set_tests_properties(llvm.All PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endif()
