# librabbet.so: the objects of rabbet_core, of which it exports only what include/rabbet declares.

# A class's own members start with its name, a small letter or ~, which leaves out the private classes nested in it.
function(write_version_script script)
  file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/rabbet/*.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  foreach(header IN LISTS headers)
    file(STRINGS ${header} declarations REGEX "^[[a-zA-Z]")
    foreach(line IN LISTS declarations)
      if(line MATCHES "^(class|struct) ([A-Za-z0-9]+) .*{")
        set(name ${CMAKE_MATCH_2})
        string(APPEND patterns "    rabbet::${name}::[a-z~]*; rabbet::${name}::${name}*;\n")
      elseif(line MATCHES " ([a-z_0-9]+)\\(")
        string(APPEND patterns "    rabbet::${CMAKE_MATCH_1}[!a-z_0-9]*;\n")
      endif()
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${script} CONTENT [[{
global:
  extern "C++" {
${patterns}
    "typeinfo for rabbet::Error"; "typeinfo name for rabbet::Error"; "vtable for rabbet::Error";
  };
local: *;
};
]])
endfunction()

write_version_script(${PROJECT_BINARY_DIR}/exports.map)
add_library(rabbet_shared SHARED $<TARGET_OBJECTS:rabbet_core>)
target_link_libraries(rabbet_shared PRIVATE rabbet_dependencies)
target_link_options(rabbet_shared PRIVATE LINKER:--no-undefined)
target_include_directories(rabbet_shared INTERFACE $<INSTALL_INTERFACE:include>)
target_compile_features(rabbet_shared INTERFACE cxx_std_20)
set_target_properties(rabbet_shared PROPERTIES OUTPUT_NAME rabbet EXPORT_NAME rabbet VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
ship(rabbet_shared EXPORTS ${PROJECT_BINARY_DIR}/exports.map)
