# Apart from the benchmarks, whose allocator does not mix with sanitizers.
add_library(slimprof_conformance STATIC conformance.cc model.cc)
add_library(slimprof::conformance ALIAS slimprof_conformance)
set_target_properties(slimprof_conformance PROPERTIES EXPORT_NAME conformance)
target_include_directories(slimprof_conformance PRIVATE .. ${PROJECT_SOURCE_DIR}/src
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/bench/include>)
target_compile_features(slimprof_conformance PUBLIC cxx_std_20)
target_link_libraries(slimprof_conformance PUBLIC ${SLIMPROF_ARCHIVE})
