# CPack runs this on the installed components, to adapt them to Debian before it packs them.
foreach(component IN LISTS CPACK_COMPONENTS_ALL)
  string(TOUPPER ${component} key)
  set(docs ${CPACK_TEMPORARY_DIRECTORY}/${component}/usr/share/doc/${CPACK_DEBIAN_${key}_PACKAGE_NAME})
  file(MAKE_DIRECTORY ${docs})
  file(COPY_FILE ${CPACK_RESOURCE_FILE_LICENSE} ${docs}/copyright)
endforeach()

set(usr ${CPACK_TEMPORARY_DIRECTORY}/program/usr)
# The benchmarks are not stripped, since a heap profile takes its names from the symbols.
if(EXISTS ${usr}/bin/slimprof)
  execute_process(COMMAND ${CPACK_SLIMPROF_STRIP} ${usr}/bin/slimprof COMMAND_ERROR_IS_FATAL ANY)
endif()
if(EXISTS ${usr}/share/man/man1/slimprof.1)
  execute_process(COMMAND gzip -9n ${usr}/share/man/man1/slimprof.1 COMMAND_ERROR_IS_FATAL ANY)
  # Debian's zsh has site-functions only below /usr/local.
  file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
endif()
