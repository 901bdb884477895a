# A backend Xyz is xyz.cc, include/slimprof/backends/xyz.h with XyzBackend(), and its name here.
set(backends DenseMap Llvm22 FlatMap SortedVec Arena Lazy)

string(TOLOWER "${backends}" files)
list(TRANSFORM files APPEND .cc OUTPUT_VARIABLE sources)
slimprof_add_layer(backends SOURCES all_backends.cc ${sources})
# An object for each, so that a program links only the backends that it names.
set_target_properties(slimprof_backends PROPERTIES UNITY_BUILD OFF)

list(TRANSFORM files REPLACE .+ "#include \"slimprof/backends/\\0.h\"\n" OUTPUT_VARIABLE includes)
list(TRANSFORM backends APPEND "Backend()" OUTPUT_VARIABLE calls)
list(JOIN calls ", " calls)
string(CONCAT header ${includes} "#define SLIMPROF_BACKENDS ${calls}\n")
file(CONFIGURE OUTPUT backend_list.h CONTENT "${header}")
set_source_files_properties(all_backends.cc PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
