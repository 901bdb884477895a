# Each folder here is a part: parts.txt says which may include which.

set(dependencies absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::hash
  absl::inlined_vector absl::statusor absl::str_format absl::strings PkgConfig::libdeflate
  PkgConfig::liblzma PkgConfig::libmd PkgConfig::libzstd BZip2::BZip2 ZLIB::ZLIB Threads::Threads)

# slimprof_add_part(NAME SOURCES FILE...) makes the OBJECT library slimprof_NAME.
function(slimprof_add_part name)
  cmake_parse_arguments(part "" "" SOURCES ${ARGN})
  add_library(slimprof_${name} OBJECT ${part_SOURCES})
  target_include_directories(slimprof_${name} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(slimprof_${name} PRIVATE ${dependencies})
endfunction()

# The objects go into one archive, from which a program takes only the backends that it names.
add_library(slimprof STATIC)
add_library(slimprof::slimprof ALIAS slimprof)
set_target_properties(slimprof PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_features(slimprof PUBLIC cxx_std_20)
target_include_directories(slimprof PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(slimprof
  PUBLIC absl::function_ref absl::status absl::statusor PRIVATE ${dependencies})
foreach(folder base names file storage/tree storage/profile storage/editable storage/backends io ops)
  add_subdirectory(${folder})
  cmake_path(GET folder FILENAME name)
  target_sources(slimprof PRIVATE $<TARGET_OBJECTS:slimprof_${name}>)
  # Fit for a compiler plugin, without giving up inlining.
  set_target_properties(slimprof_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(slimprof_${name} PRIVATE -fno-semantic-interposition)
endforeach()

# The library with its inner headers, for the project's own programs.
add_library(slimprof_internal INTERFACE)
target_include_directories(slimprof_internal INTERFACE .)
target_link_libraries(slimprof_internal INTERFACE slimprof absl::flat_hash_map
  absl::flat_hash_set absl::strings absl::str_format)

if(LLVM_FOUND)
  add_subdirectory(llvm)
endif()
if(SLIMPROF_BUILD_CLI OR SLIMPROF_BUILD_BENCH)
  add_subdirectory(cli)
endif()
