slimprof_add_part(generate SOURCES
  address_samples.cc attribute_contexts.cc attribute_folded.cc attribute_gcc.cc attribute_plain.cc
  call_estimate.cc call_order.cc code_sizes.cc context_moves.cc count_traces.cc counts.cc coverage.cc
  data_accesses.cc diagnosis.cc draft.cc estimate.cc finish.cc flow_fit.cc flow_graph.cc generator.cc
  implied_runs.cc matcher.cc network.cc pre_inliner.cc sample_counter.cc sampled.cc scopes.cc
  tail_calls.cc unsymbolized.cc unwinder.cc)
