# Each folder here is a layer: layers.txt says which may include which.

set(dependencies absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::hash
  absl::inlined_vector absl::statusor absl::str_format absl::strings PkgConfig::libdeflate
  PkgConfig::liblzma PkgConfig::libmd PkgConfig::libzstd BZip2::BZip2 ZLIB::ZLIB Threads::Threads)

# slimprof_add_layer(FOLDER [SOURCES FILE...]) makes the OBJECT library slimprof_NAME, where
# NAME ends FOLDER. By default it has every source in and below FOLDER.
function(slimprof_add_layer folder)
  cmake_parse_arguments(layer "" "" SOURCES ${ARGN})
  cmake_path(GET folder FILENAME name)
  if(NOT layer_SOURCES)
    file(GLOB_RECURSE layer_SOURCES CONFIGURE_DEPENDS ${folder}/*.cc)
  endif()
  add_library(slimprof_${name} OBJECT ${layer_SOURCES})
  target_include_directories(slimprof_${name} PRIVATE
    ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(slimprof_${name} PRIVATE ${dependencies})
  if(name STREQUAL base)
    slimprof_precompile(slimprof_base)
  else()
    target_precompile_headers(slimprof_${name} REUSE_FROM slimprof_base)
  endif()
  # For scripts/sanitize.sh. Clang would refuse headers that were precompiled at another level.
  if(SLIMPROF_OPTIMISE_ONLY AND NOT name IN_LIST SLIMPROF_OPTIMISE_ONLY)
    target_compile_options(slimprof_${name} PRIVATE -O0 -Xclang -fno-validate-pch)
  endif()
endfunction()

foreach(folder base names file instr storage/tree storage/profile storage/editable io ops bisect)
  slimprof_add_layer(${folder})
  cmake_path(GET folder FILENAME name)
  list(APPEND objects $<TARGET_OBJECTS:slimprof_${name}>)
endforeach()
add_subdirectory(storage/backends)
list(APPEND objects $<TARGET_OBJECTS:slimprof_backends>)

function(slimprof_add_library target kind)
  add_library(${target} ${kind} ${objects})
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PRIVATE ${dependencies}
    PUBLIC absl::function_ref absl::inlined_vector absl::span absl::status absl::statusor)
endfunction()

# The objects go into one archive, from which a program takes only the backends that it names.
# Whatever calls inner functions links that, since the shared library does not export them.
if(SLIMPROF_BUILD_SHARED)
  set(archive slimprof_archive)
  slimprof_add_library(slimprof SHARED)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(slimprof PROPERTIES LINK_DEPENDS ${exports}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_options(slimprof PRIVATE LINKER:--version-script=${exports},--no-undefined)
  slimprof_add_library(${archive} STATIC)
else()
  set(archive slimprof)
  slimprof_add_library(slimprof STATIC)
endif()
# Also for the instances of standard templates, which no compiler flag hides.
target_link_options(${archive} INTERFACE LINKER:--exclude-libs=lib${archive}.a:libslimprof_llvm.a)
add_library(slimprof::slimprof ALIAS slimprof)
set(SLIMPROF_ARCHIVE ${archive} PARENT_SCOPE)

# The library with its inner headers, for the project's own programs.
add_library(slimprof_internal INTERFACE)
target_include_directories(slimprof_internal INTERFACE .)
target_link_libraries(slimprof_internal INTERFACE ${archive} absl::flat_hash_map
  absl::flat_hash_set absl::strings absl::str_format)

# slimprof_add_component(TARGET NAME) makes slimprof::NAME, an archive that begins with the objects of
# the layer NAME. A plain reader links none of these.
function(slimprof_add_component target name)
  add_library(${target} STATIC $<TARGET_OBJECTS:slimprof_${name}>)
  add_library(slimprof::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(${target} PUBLIC slimprof PRIVATE ${archive})
endfunction()

if(SLIMPROF_HAS_GENERATE OR SLIMPROF_BUILD_CLI)
  slimprof_add_layer(trace)
endif()
if(SLIMPROF_HAS_GENERATE)
  foreach(folder program correlate generate)
    slimprof_add_layer(${folder})
  endforeach()
  slimprof_add_component(slimprof_generator generate)
  target_sources(slimprof_generator PRIVATE $<TARGET_OBJECTS:slimprof_trace>
    $<TARGET_OBJECTS:slimprof_program> $<TARGET_OBJECTS:slimprof_correlate>)
  foreach(target slimprof_program slimprof_correlate slimprof_generator)
    target_link_libraries(${target} PRIVATE PkgConfig::libdw Zydis::Zydis)
  endforeach()
endif()
if(LLVM_FOUND)
  add_subdirectory(llvm)
endif()
if(SLIMPROF_BUILD_CLI)
  add_subdirectory(analysis)
endif()
if(SLIMPROF_BUILD_CLI OR SLIMPROF_BUILD_BENCH)
  add_subdirectory(demangle)
  add_subdirectory(cli)
endif()
