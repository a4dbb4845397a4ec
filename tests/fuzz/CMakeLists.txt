# The targets are ordinary code, through which fuzz_test replays the findings in every build.
file(GLOB target_sources CONFIGURE_DEPENDS *_target.cc)
add_library(fuzz_targets STATIC harness.cc ${target_sources})
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_targets PUBLIC rabbet_core rabbet_dependencies)
set_source_files_properties(harness.cc PROPERTIES COMPILE_DEFINITIONS RABBET_FUZZ_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(fuzz_test PRIVATE fuzz_targets)

add_executable(fuzzer EXCLUDE_FROM_ALL main.cc)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

# Only the sources that take input apart report their coverage. The other objects are those of the asan preset, which
# the compiler cache then supplies.
if(RABBET_FUZZ)
  set(parsers sql/*.cc plan/bind/*.cc format/parquet/*.cc format/csv/*.cc format/json/*.cc format/text/*.cc
              catalog/statistics/record.cc catalog/statistics/file_profile.cc catalog/statistics/*value*.cc)
  list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/src/)
  file(GLOB parser_sources ${parsers})
  list(FILTER parser_sources EXCLUDE REGEX "_writer\\.cc$")
  # This is what libFuzzer needs of -fsanitize=fuzzer-no-link, with which the precompiled header would not match.
  set_property(SOURCE ${parser_sources} DIRECTORY ${PROJECT_SOURCE_DIR} APPEND PROPERTY
               COMPILE_OPTIONS -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp)
endif()
