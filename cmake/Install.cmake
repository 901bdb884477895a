# What `cmake --install` delivers. The components program, library and bench are a package each.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/slimprof)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(FILES LICENSE CHANGELOG.md README.md RESULTS.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
if(TARGET slimprof_cli)
  install(TARGETS slimprof_cli)
  # Under these names the program takes the defaults of LLVM's. They lie off the PATH.
  set(links ${CMAKE_INSTALL_LIBEXECDIR}/slimprof)
  file(RELATIVE_PATH program ${CMAKE_INSTALL_FULL_LIBEXECDIR}/slimprof ${CMAKE_INSTALL_FULL_BINDIR}/slimprof)
  foreach(name llvm-profdata llvm-profgen)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links ${PROJECT_BINARY_DIR}/libexec/slimprof)
    file(CREATE_LINK ../../bin/slimprof ${PROJECT_BINARY_DIR}/libexec/slimprof/${name} SYMBOLIC)
    file(CREATE_LINK ${program} ${PROJECT_BINARY_DIR}/links/${name} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/links/${name} DESTINATION ${links})
  endforeach()
  include(cmake/Manual.cmake)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(libraries slimprof ${SLIMPROF_ARCHIVE})
list(REMOVE_DUPLICATES libraries)
install(TARGETS ${libraries} EXPORT slimprof-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT slimprof-targets NAMESPACE slimprof:: DESTINATION ${package_dir})
install(DIRECTORY include/slimprof TYPE INCLUDE
  REGEX "/(llvm|(demangle|fit|generate|kind|report)\\.h)$" EXCLUDE)

# slimprof_install_component(TARGET NAME [HEADER...]) delivers slimprof::NAME, if it is built.
function(slimprof_install_component target name)
  if(TARGET ${target})
    install(TARGETS ${target} EXPORT slimprof-${name}-targets)
    install(EXPORT slimprof-${name}-targets NAMESPACE slimprof:: DESTINATION ${package_dir})
    list(TRANSFORM ARGN PREPEND include/slimprof/)
    install(FILES ${ARGN} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/slimprof)
  endif()
endfunction()

slimprof_install_component(slimprof_generator generate generate.h)
slimprof_install_component(slimprof_demangler demangle demangle.h)
slimprof_install_component(slimprof_analyser analysis fit.h kind.h report.h)
slimprof_install_component(slimprof_llvm llvm)
if(TARGET slimprof_llvm)
  install(DIRECTORY include/slimprof/llvm DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/slimprof)
endif()
if(TARGET slimprof_bench)
  install(TARGETS slimprof_conformance EXPORT slimprof-targets)
  install(FILES bench/include/slimprof/bench/conformance.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/slimprof/bench)
endif()

write_basic_package_version_file(slimprof-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/slimprof-config.cmake ${PROJECT_BINARY_DIR}/slimprof-config-version.cmake
  DESTINATION ${package_dir})

# Relative, so that the installed tree can move.
file(RELATIVE_PATH include_from_pkgconfig
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/slimprof.pc.in slimprof.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/slimprof.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME bench)
if(TARGET slimprof_bench)
  install(TARGETS bench_read gen_profile)
  slimprof_install_component(slimprof_bench bench)
  install(DIRECTORY bench/include/slimprof TYPE INCLUDE PATTERN conformance.h EXCLUDE)
endif()
# This is in no package, so that none needs LLVM.
if(TARGET bench_read_llvm)
  install(TARGETS bench_read_llvm COMPONENT llvm)
endif()

include(cmake/Packages.cmake)
