slimprof_add_part(tree SOURCES
  context_trie.cc entry_format.cc function_tree.cc node_format.cc node_packer.cc packing_builder.cc tree_merge.cc)
