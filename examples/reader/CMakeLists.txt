cmake_minimum_required(VERSION 3.25)
project(reader CXX)

if(SLIMPROF_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(slimprof GIT_REPOSITORY ${SLIMPROF_GIT_URL} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(slimprof)
else()
  find_package(slimprof REQUIRED)
endif()

add_executable(reader reader.cc)
target_link_libraries(reader PRIVATE slimprof::slimprof)
