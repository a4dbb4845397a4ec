find_package(CLI11 REQUIRED)

file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS *.cc)
add_executable(rabbet ${program_sources})
target_link_libraries(rabbet PRIVATE rabbet_core CLI11::CLI11)
ship(rabbet)
target_compile_definitions(rabbet PRIVATE RABBET_VERSION="${PROJECT_VERSION}")
set_target_properties(rabbet PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(options.cc PROPERTIES COMPILE_OPTIONS -O1) # CLI11 is slow to compile, and runs once.
