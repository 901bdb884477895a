slimprof_add_layer(bridge SOURCES
  answers.cc contexts.cc ir_places.cc module_profile.cc moved_locations.cc
  outlined.cc remapper.cc sample_sums.cc)
target_include_directories(slimprof_bridge SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

add_library(slimprof_llvm STATIC $<TARGET_OBJECTS:slimprof_bridge>)
add_library(slimprof::llvm ALIAS slimprof_llvm)
set_target_properties(slimprof_llvm PROPERTIES EXPORT_NAME llvm)
target_include_directories(slimprof_llvm SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_link_libraries(slimprof_llvm PUBLIC slimprof LLVM PRIVATE ${archive})
