cmake_minimum_required(VERSION 3.25)
project(generate_example LANGUAGES CXX)

find_package(slimprof REQUIRED COMPONENTS generate)
add_executable(generate generate.cc)
target_link_libraries(generate PRIVATE slimprof::generate)
