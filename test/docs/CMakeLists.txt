if(TARGET slimprof_cli AND PROJECT_IS_TOP_LEVEL)
  slimprof_add_test(docs SOURCES
    completions_test.cc help.cc links_test.cc manual_test.cc page.cc pages_test.cc transcript.cc)
  add_dependencies(docs_test slimprof_manual)
  if(TARGET bench_read)
    add_dependencies(docs_test bench_read gen_profile)
  endif()
endif()
