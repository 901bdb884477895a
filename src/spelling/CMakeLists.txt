find_path(SLIMPROF_LIBIBERTY_HEADERS demangle.h PATH_SUFFIXES libiberty REQUIRED)

# Apart from the library, so that a plain reader links no demangler.
slimprof_add_part(spelling SOURCES bounded_text.cc demangle.cc regex.cc regex_branches.cc regex_dialect.cc)
target_include_directories(slimprof_spelling SYSTEM PRIVATE ${SLIMPROF_LIBIBERTY_HEADERS})
add_library(slimprof_demangle STATIC $<TARGET_OBJECTS:slimprof_spelling>)
add_library(slimprof::demangle ALIAS slimprof_demangle)
set_target_properties(slimprof_demangle PROPERTIES EXPORT_NAME demangle)
target_link_libraries(slimprof_demangle PUBLIC slimprof PRIVATE ${archive} ${SLIMPROF_DEMANGLER})
