# The Debian packages that CPack makes of the components of Install.cmake.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The slimprof project")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/FitForDebian.cmake)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_SLIMPROF_STRIP ${CMAKE_STRIP})

# Version 0.1.0, without a revision, was one package called slimprof with the files of all three.
set(CPACK_DEBIAN_PACKAGE_RELEASE 1)
set(version ${PROJECT_VERSION}-${CPACK_DEBIAN_PACKAGE_RELEASE})
foreach(component LIBRARY BENCH)
  set(CPACK_DEBIAN_${component}_PACKAGE_REPLACES "slimprof (<< 0.1.0-1)")
  set(CPACK_DEBIAN_${component}_PACKAGE_BREAKS "slimprof (<< 0.1.0-1)")
endforeach()

set(CPACK_COMPONENTS_ALL library)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libslimprof-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The C++ library, with its headers, CMake package and pkg-config file.")
# The library is static, so a program that links it needs these.
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
  "libabsl-dev, libbz2-dev, libdeflate-dev, liblzma-dev, libmd-dev, libzstd-dev, zlib1g-dev, pkg-config")
# The optional components need these.
set(CPACK_DEBIAN_LIBRARY_PACKAGE_RECOMMENDS "libdw-dev, libiberty-dev, libre2-dev, libzydis-dev")
if(TARGET slimprof_llvm)
  set(CPACK_DEBIAN_LIBRARY_PACKAGE_SUGGESTS llvm-22-dev)
endif()

if(TARGET slimprof_cli)
  list(APPEND CPACK_COMPONENTS_ALL program)
  set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME slimprof)
  set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "The program, which takes the place of llvm-profdata and llvm-profgen.")
  set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "libslimprof-dev, linux-perf, slimprof-bench")
endif()

if(TARGET slimprof_bench)
  list(APPEND CPACK_COMPONENTS_ALL bench)
  set(CPACK_DEBIAN_BENCH_PACKAGE_NAME slimprof-bench)
  set(CPACK_DEBIAN_BENCH_DESCRIPTION "bench_read, gen_profile, and the library that measures your own code.")
  set(CPACK_DEBIAN_BENCH_PACKAGE_DEPENDS
    "libslimprof-dev (= ${version}), libgoogle-perftools-dev, libiberty-dev, libunwind-dev")
  set(CPACK_DEBIAN_BENCH_PACKAGE_SUGGESTS golang-go)
endif()
include(CPack)
