slimprof_add_part(generate SOURCES attribute_folded.cc coverage.cc
  attribute_contexts.cc attribute_gcc.cc attribute_plain.cc call_order.cc code_sizes.cc context_moves.cc count_traces.cc
  counts.cc data_accesses.cc draft.cc estimate.cc finish.cc generator.cc matcher.cc pre_inliner.cc
  sample_counter.cc sampled.cc scopes.cc tail_calls.cc unsymbolized.cc unwinder.cc
  address_samples.cc diagnosis.cc
  call_estimate.cc flow_fit.cc flow_graph.cc network.cc)
