# The toolchain's libstdc++ is newer than most systems', so what is shipped holds a private copy of what it uses.
#
# With -static-libstdc++ it would also count exceptions in flight by itself, and ignore a program's own operator new.
# Those parts are left out of the copy, and so come from the system's libstdc++, as they do for all else in the process.
if(NOT RABBET_SANITIZERS)
  find_file(STANDARD_LIBRARY libstdc++.a PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH REQUIRED)
  execute_process(COMMAND ${CMAKE_AR} t ${STANDARD_LIBRARY} OUTPUT_VARIABLE members COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "(eh_globals|new_handler|new_op[a-z]*|del_op[a-z]*)\\.o" shared_members "${members}")
  set(RABBET_RUNTIME ${PROJECT_BINARY_DIR}/libprivate_runtime.a)
  add_custom_command(
    OUTPUT ${RABBET_RUNTIME}
    COMMAND ${CMAKE_OBJCOPY} --strip-debug ${STANDARD_LIBRARY} ${RABBET_RUNTIME}
    COMMAND ${CMAKE_AR} d ${RABBET_RUNTIME} ${shared_members}
    DEPENDS ${STANDARD_LIBRARY}
    VERBATIM)
  add_custom_target(rabbet_runtime DEPENDS ${RABBET_RUNTIME})
endif()

# ship(target [EXPORTS version_script]) makes a program or shared library independent of the toolchain.
function(ship target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" EXPORTS "")
  if(given_EXPORTS)
    target_link_options(${target} PRIVATE LINKER:--version-script=${given_EXPORTS})
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${given_EXPORTS})
  endif()
  if(NOT RABBET_SANITIZERS)
    add_dependencies(${target} rabbet_runtime)
    target_link_libraries(${target} PRIVATE ${RABBET_RUNTIME})
    # RPATH rather than RUNPATH, which would hide the host's own path: a Python from conda needs its own libstdc++.
    target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--disable-new-dtags)
    # Were CMake to change the path as it installs, it would leave room in the form of empty entries, each of which
    # stands for the working folder.
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH ${RABBET_BUNDLE})
  endif()
endfunction()

# install_shipped(target folder bundle_path [option...]): the installed file looks for libraries in bundle_path alone.
function(install_shipped target folder bundle_path)
  install(TARGETS ${target} ${ARGN} DESTINATION ${folder})
  set(file "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>")
  install(CODE "execute_process(COMMAND [[${PATCHELF}]] --force-rpath --set-rpath [[${bundle_path}]] \"${file}\"
                                COMMAND_ERROR_IS_FATAL ANY)")
endfunction()
