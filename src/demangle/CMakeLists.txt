find_path(SLIMPROF_LIBIBERTY_HEADERS demangle.h PATH_SUFFIXES libiberty REQUIRED)
# Some compilers bring a libiberty of their own, which does not fit the header.
find_library(SLIMPROF_LIBIBERTY iberty REQUIRED)

# Apart from the library, so that a plain reader links no demangler.
slimprof_add_layer(demangle SOURCES bounded_text.cc demangle.cc)
target_include_directories(slimprof_demangle SYSTEM PRIVATE ${SLIMPROF_LIBIBERTY_HEADERS})
slimprof_add_component(slimprof_demangler demangle)
# The timers that bound libiberty's work are in rt.
target_link_libraries(slimprof_demangler PRIVATE
  $<BUILD_INTERFACE:${SLIMPROF_LIBIBERTY}> $<INSTALL_INTERFACE:iberty> rt)
