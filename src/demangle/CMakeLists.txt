find_path(SLIMPROF_LIBIBERTY_HEADERS demangle.h PATH_SUFFIXES libiberty REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)

# Apart from the library, so that a plain reader links no demangler.
slimprof_add_part(spelling SOURCES bounded_text.cc demangle.cc regex.cc)
target_include_directories(slimprof_spelling SYSTEM PRIVATE ${SLIMPROF_LIBIBERTY_HEADERS} ${re2_INCLUDE_DIRS})
# An object of its own, so that a program that only demangles takes nothing from RE2.
set_source_files_properties(regex.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(slimprof_demangle STATIC $<TARGET_OBJECTS:slimprof_spelling>)
add_library(slimprof::demangle ALIAS slimprof_demangle)
set_target_properties(slimprof_demangle PROPERTIES EXPORT_NAME demangle)
target_link_libraries(slimprof_demangle PUBLIC slimprof PRIVATE ${archive} ${SLIMPROF_DEMANGLER} PkgConfig::re2)
