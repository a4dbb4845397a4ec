find_package(GTest REQUIRED)

# One GoogleTest program for each folder, which mirrors a folder of src/: base_test, vector_test and so on.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cc)
foreach(source IN LISTS test_sources)
  string(REGEX REPLACE "/.*" "_test" program ${source})
  if(NOT TARGET ${program})
    add_executable(${program})
    target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${program} PRIVATE rabbet_core rabbet_dependencies GTest::gtest_main)
    target_compile_options(${program} PRIVATE -O0) # The code under test is optimised; the tests build faster.
  endif()
  target_sources(${program} PRIVATE ${source})
endforeach()

add_subdirectory(fuzz)
add_subdirectory(sqllogictest)
add_subdirectory(faults)

# What `./dev test` runs under ThreadSanitizer.
add_custom_target(race_tests DEPENDS concurrency_test sqllogictest)
