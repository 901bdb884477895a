# The man page and the completions, which the program prints from its tables of commands and flags.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No emulator to run slimprof: building without its man page and completions")
  return()
endif()

add_custom_target(slimprof_manual ALL)

# slimprof_print(WHAT PATH DESTINATION) makes share/PATH of the build, and installs it.
function(slimprof_print what path destination)
  set(file ${PROJECT_BINARY_DIR}/share/${path})
  cmake_path(GET file PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${file} COMMAND slimprof_cli --print-${what} > ${file} DEPENDS slimprof_cli)
  target_sources(slimprof_manual PRIVATE ${file})
  install(FILES ${file} DESTINATION ${destination} COMPONENT program)
endfunction()

slimprof_print(man-page man/man1/slimprof.1 ${CMAKE_INSTALL_MANDIR}/man1)
slimprof_print(bash-completion bash-completion/completions/slimprof
  ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
slimprof_print(zsh-completion zsh/site-functions/_slimprof ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
