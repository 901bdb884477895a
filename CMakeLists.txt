cmake_minimum_required(VERSION 3.25)
project(slimprof VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Storage engine and tools for the profiles of PGO and coverage")

option(SLIMPROF_BUILD_CLI "Build the slimprof program" ${PROJECT_IS_TOP_LEVEL})
option(SLIMPROF_BUILD_BENCH "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SLIMPROF_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SLIMPROF_WITH_LLVM "Build what needs LLVM 22, if it is found" ${PROJECT_IS_TOP_LEVEL})
option(SLIMPROF_WITH_GENERATE "Build the generator, if elfutils and Zydis are found" ${PROJECT_IS_TOP_LEVEL})
option(SLIMPROF_BUILD_SHARED "Make slimprof::slimprof a shared library" ${BUILD_SHARED_LIBS})
option(SLIMPROF_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers $<$<BOOL:${SLIMPROF_WERROR}>:-Werror>)
# GCC 12 sees overlap in std::string's own code at -O2 (GCC bug 105651).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)

# Clang reports what libstdc++ 12 uses inside std::stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

# The code must fit into a shared object, such as a compiler's plugin, which then exports none of it.
# Our own shared library chooses its exports with exports.map. All targets have these flags, so
# that they can share precompiled headers.
set(visibility $<IF:$<BOOL:${SLIMPROF_BUILD_SHARED}>,-fno-semantic-interposition,-fvisibility=hidden>)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fPIC;-fvisibility-inlines-hidden;${visibility}>")

include(cmake/BuildSpeed.cmake)

find_package(absl REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(liblzma REQUIRED IMPORTED_TARGET liblzma)
pkg_check_modules(libmd REQUIRED IMPORTED_TARGET libmd)
pkg_check_modules(libzstd REQUIRED IMPORTED_TARGET libzstd)

if(SLIMPROF_WITH_LLVM)
  # LLVM's package runs checks written in C.
  enable_language(C)
  find_package(LLVM 22.1 CONFIG QUIET HINTS /usr/lib/llvm-22)
  # The bridge uses LLVM's C++ interface, which changes with every release.
  if(NOT LLVM_FOUND)
    message(STATUS "No LLVM 22: building without the LLVM bridge and its benchmarks")
  endif()
endif()

if(SLIMPROF_WITH_GENERATE)
  pkg_check_modules(libdw QUIET IMPORTED_TARGET libdw>=0.188)
  find_package(zydis 4 CONFIG QUIET)
  if(libdw_FOUND AND zydis_FOUND)
    set(SLIMPROF_HAS_GENERATE ON)
  else()
    message(WARNING "No libdw or no Zydis 4: building without the generator, and all that reads ELF")
  endif()
endif()

add_subdirectory(src)
if(SLIMPROF_BUILD_BENCH OR SLIMPROF_BUILD_TESTS)
  add_subdirectory(bench/conformance)
  add_subdirectory(bench/raw_profile)
  add_subdirectory(bench/traces)
endif()
if(SLIMPROF_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(LLVM_FOUND AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples/annotate)
endif()
if(SLIMPROF_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(GNUInstallDirs)
  include(cmake/Install.cmake)
endif()
