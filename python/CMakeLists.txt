# The Python package, which can be imported from this folder of the build.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

# nanobind is the toolchain's, whichever Python the module is for. Its sources compile faster as one.
execute_process(COMMAND python3 -m nanobind --include_dir OUTPUT_VARIABLE nanobind_headers
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET nanobind_headers PARENT_PATH nanobind)
add_library(nanobind STATIC EXCLUDE_FROM_ALL ${nanobind}/src/nb_combined.cpp)
target_include_directories(nanobind SYSTEM PUBLIC ${nanobind_headers} PRIVATE ${nanobind}/ext/robin_map/include)
target_link_libraries(nanobind PUBLIC Python::Module)
target_compile_definitions(nanobind PUBLIC NB_DOMAIN=rabbet PRIVATE NB_COMPACT_ASSERTIONS)
target_compile_options(nanobind PUBLIC -fvisibility=hidden PRIVATE -fno-strict-aliasing -w)
set_target_properties(nanobind PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # It is not ours to lint.

set(package ${CMAKE_CURRENT_BINARY_DIR}/rabbet)
file(GLOB module_sources CONFIGURE_DEPENDS src/*.cc)
Python_add_library(rabbet_python MODULE WITH_SOABI ${module_sources})
target_link_libraries(rabbet_python PRIVATE rabbet_core nanobind)
set_target_properties(rabbet_python PROPERTIES OUTPUT_NAME _rabbet LIBRARY_OUTPUT_DIRECTORY ${package})
set_source_files_properties(src/module.cc PROPERTIES COMPILE_DEFINITIONS RABBET_VERSION="${PROJECT_VERSION}")
ship(rabbet_python EXPORTS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/rabbet rabbet/*.py*)
file(MAKE_DIRECTORY ${package})
foreach(name IN LISTS package_files ITEMS py.typed)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/rabbet/${name} ${package}/${name} SYMBOLIC)
endforeach()
