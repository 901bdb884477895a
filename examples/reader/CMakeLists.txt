cmake_minimum_required(VERSION 3.25)
project(reader CXX)

option(READER_GATE "Build reader_gate, which needs slimprof::bench" OFF)

if(SLIMPROF_GIT_URL)
  include(FetchContent)
  set(SLIMPROF_BUILD_BENCH ${READER_GATE} CACHE BOOL "" FORCE)
  FetchContent_Declare(slimprof GIT_REPOSITORY ${SLIMPROF_GIT_URL} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(slimprof)
elseif(READER_GATE)
  find_package(slimprof REQUIRED COMPONENTS bench)
else()
  find_package(slimprof REQUIRED)
endif()

add_executable(reader reader.cc)
target_link_libraries(reader PRIVATE slimprof::slimprof)

if(READER_GATE)
  add_executable(reader_gate reader_gate.cc)
  target_link_libraries(reader_gate PRIVATE slimprof::bench)
endif()
