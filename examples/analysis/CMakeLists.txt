cmake_minimum_required(VERSION 3.25)
project(analysis_example LANGUAGES CXX)

find_package(slimprof REQUIRED COMPONENTS analysis)
add_executable(hottest hottest.cc)
target_link_libraries(hottest PRIVATE slimprof::analysis)
