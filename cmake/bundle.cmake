# Shared libraries: which are shipped with Rabbet, and when each is loaded.
set(RABBET_BUNDLE ${PROJECT_BINARY_DIR}/bundle)

# link_shared_libraries(target AT_START name... ON_FIRST_USE name... FROM_SYSTEM name...)
#
# The first two kinds are copied to RABBET_BUNDLE, and the last two are loaded when one of their functions is first
# called. That call throws if the library cannot be loaded, so one whose functions are noexcept belongs in AT_START.
# So does one whose variables are used, for which the linker would find no stub.
function(link_shared_libraries target)
  set(kinds AT_START ON_FIRST_USE FROM_SYSTEM)
  cmake_parse_arguments(PARSE_ARGV 1 names "" "" "${kinds}")
  foreach(kind IN LISTS kinds)
    foreach(name IN LISTS names_${kind})
      find_library(${name}_LIBRARY ${name} REQUIRED)
      list(APPEND ${kind} ${${name}_LIBRARY})
    endforeach()
  endforeach()
  if(RABBET_SANITIZERS)
    target_link_libraries(${target} INTERFACE ${AT_START} ${ON_FIRST_USE} ${FROM_SYSTEM})
    return()
  endif()

  find_program(PATCHELF patchelf REQUIRED)
  find_program(TOOLS_PYTHON python3 REQUIRED)
  set(script ${PROJECT_SOURCE_DIR}/tools/bundle.py)
  list(TRANSFORM names_AT_START REPLACE ".+" "${RABBET_BUNDLE}/librabbet-\\0.so")
  list(TRANSFORM names_ON_FIRST_USE REPLACE ".+" "${RABBET_BUNDLE}/librabbet-\\0.so")
  add_custom_command(
    OUTPUT ${RABBET_BUNDLE}/stubs.s ${names_AT_START} ${names_ON_FIRST_USE}
    COMMAND ${TOOLS_PYTHON} ${script} ${RABBET_BUNDLE} --nm ${CMAKE_NM} --patchelf ${PATCHELF}
            --at-start ${AT_START} --on-first-use ${ON_FIRST_USE} --from-system ${FROM_SYSTEM}
    DEPENDS ${script} ${AT_START} ${ON_FIRST_USE} ${FROM_SYSTEM}
    VERBATIM)
  target_link_libraries(${target} INTERFACE ${names_AT_START})

  # The stubs are written for x86-64. Other processors load every library at the start.
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_link_libraries(${target} INTERFACE ${names_ON_FIRST_USE} ${FROM_SYSTEM})
    return()
  endif()
  add_custom_command(
    OUTPUT stubs.o
    COMMAND ${CMAKE_CXX_COMPILER} -I ${PROJECT_SOURCE_DIR}/src/io -c ${RABBET_BUNDLE}/stubs.s -o stubs.o
    DEPENDS ${RABBET_BUNDLE}/stubs.s ${PROJECT_SOURCE_DIR}/src/io/first_use.s
    VERBATIM)
  add_library(rabbet_stubs STATIC stubs.o)
  set_target_properties(rabbet_stubs PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${target} INTERFACE rabbet_stubs ${CMAKE_DL_LIBS})
endfunction()
