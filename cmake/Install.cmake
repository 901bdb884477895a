# What `cmake --install` and CPack deliver.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/slimprof)

set(libraries slimprof ${SLIMPROF_ARCHIVE})
list(REMOVE_DUPLICATES libraries)
install(TARGETS ${libraries} EXPORT slimprof-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT slimprof-targets NAMESPACE slimprof:: DESTINATION ${package_dir})
install(DIRECTORY include/slimprof TYPE INCLUDE PATTERN llvm EXCLUDE PATTERN generate.h EXCLUDE)
if(TARGET slimprof_generator)
  install(TARGETS slimprof_generator EXPORT slimprof-generate-targets)
  install(EXPORT slimprof-generate-targets NAMESPACE slimprof:: DESTINATION ${package_dir})
  install(FILES include/slimprof/generate.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/slimprof)
endif()
if(TARGET slimprof_cli)
  # Under these names the program takes the defaults of LLVM's. They lie off the PATH.
  set(links ${CMAKE_INSTALL_LIBEXECDIR}/slimprof)
  file(RELATIVE_PATH program ${CMAKE_INSTALL_FULL_LIBEXECDIR}/slimprof ${CMAKE_INSTALL_FULL_BINDIR}/slimprof)
  foreach(name llvm-profdata llvm-profgen)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links ${PROJECT_BINARY_DIR}/libexec/slimprof)
    file(CREATE_LINK ../../bin/slimprof ${PROJECT_BINARY_DIR}/libexec/slimprof/${name} SYMBOLIC)
    file(CREATE_LINK ${program} ${PROJECT_BINARY_DIR}/links/${name} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/links/${name} DESTINATION ${links})
  endforeach()
endif()
if(TARGET slimprof_llvm)
  install(TARGETS slimprof_llvm EXPORT slimprof-llvm-targets)
  install(EXPORT slimprof-llvm-targets NAMESPACE slimprof:: DESTINATION ${package_dir})
  install(DIRECTORY include/slimprof/llvm DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/slimprof)
endif()
if(TARGET slimprof_bench)
  install(TARGETS slimprof_conformance EXPORT slimprof-targets)
  install(TARGETS slimprof_bench EXPORT slimprof-bench-targets)
  install(EXPORT slimprof-bench-targets NAMESPACE slimprof:: DESTINATION ${package_dir})
  install(DIRECTORY bench/include/slimprof TYPE INCLUDE)
endif()
if(TARGET bench_read_llvm)
  install(TARGETS bench_read_llvm COMPONENT llvm)
endif()
foreach(program slimprof_cli bench_read gen_profile)
  if(TARGET ${program})
    install(TARGETS ${program})
  endif()
endforeach()
install(FILES LICENSE CHANGELOG.md README.md RESULTS.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

write_basic_package_version_file(slimprof-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/slimprof-config.cmake ${PROJECT_BINARY_DIR}/slimprof-config-version.cmake
  DESTINATION ${package_dir})

# Relative, so that the installed tree can move.
file(RELATIVE_PATH include_from_pkgconfig
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/slimprof.pc.in slimprof.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/slimprof.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The slimprof project")
# The component llvm stays behind, so that the package does not need LLVM. Nothing is
# stripped, since a heap profile takes its names from the symbols.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};slimprof;Unspecified;/")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The library is static, so a program that links it needs these.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libabsl-dev, libbz2-dev, libdeflate-dev, liblzma-dev, libmd-dev, libzstd-dev, zlib1g-dev, pkg-config")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS   "golang-go, libdw-dev, libgoogle-perftools-dev, libunwind-dev, libzydis-dev, llvm-22-dev")
include(CPack)
