# A project of its own, which scripts/check_install.sh builds against an installed copy.
cmake_minimum_required(VERSION 3.25)
project(uses_llvm_bridge CXX)
find_package(slimprof 0.1 REQUIRED COMPONENTS llvm)
add_executable(uses_llvm_bridge main.cc)
target_link_libraries(uses_llvm_bridge PRIVATE slimprof::llvm)
add_custom_command(TARGET uses_llvm_bridge POST_BUILD COMMAND uses_llvm_bridge)
