if(LLVM_FOUND)
  slimprof_add_test(llvm slimprof::llvm)
elseif(SLIMPROF_WITH_LLVM)
  add_test(NAME llvm.NeedsLlvm22DevelopmentFiles
    COMMAND sh -c [[test -z "$SLIMPROF_NO_SKIP" && exit 77]])
  set_tests_properties(llvm.NeedsLlvm22DevelopmentFiles PROPERTIES SKIP_RETURN_CODE 77)
endif()
