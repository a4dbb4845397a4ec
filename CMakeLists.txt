cmake_minimum_required(VERSION 3.28)
project(rabbet VERSION 0.1.0 LANGUAGES CXX)

option(RABBET_TESTS "Build the tests" ON)
option(RABBET_WHEEL "Install the files of a wheel instead of the C++ library" OFF)
set(RABBET_SANITIZERS "" CACHE STRING "Comma-separated sanitizers to build with")

include(cmake/options.cmake)
include(cmake/bundle.cmake)
include(cmake/runtime.cmake)
include(cmake/dependencies.cmake)
include(cmake/precompiled_header.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cc)
add_library(rabbet_core STATIC ${library_sources})
target_include_directories(rabbet_core PUBLIC include PRIVATE src)
target_link_libraries(rabbet_core PRIVATE rabbet_dependencies)
precompile_standard_library(rabbet_core)
set_source_files_properties(src/format/parquet/write/file_end.cc PROPERTIES
                            COMPILE_DEFINITIONS RABBET_VERSION="${PROJECT_VERSION}")

add_subdirectory(cli)
if(NOT RABBET_SANITIZERS) # Python could not load their objects.
  add_subdirectory(python)
endif()

if(RABBET_TESTS)
  add_subdirectory(tests)
endif()

set(CMAKE_INSTALL_MESSAGE NEVER)
if(RABBET_WHEEL)
  include(cmake/wheel.cmake)
elseif(RABBET_SANITIZERS)
  add_custom_target(product DEPENDS rabbet) # Their objects cannot go in a shared library.
else()
  include(cmake/install.cmake)
endif()
