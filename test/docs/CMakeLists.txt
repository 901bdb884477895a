if(TARGET slimprof_cli AND PROJECT_IS_TOP_LEVEL)
  slimprof_add_test(docs SOURCES completions_test.cc help.cc manual_test.cc)
  add_dependencies(docs_test slimprof_manual)
endif()
