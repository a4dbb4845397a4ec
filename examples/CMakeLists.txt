cmake_minimum_required(VERSION 3.20)
project(busiest_cities CXX)

find_package(rabbet 0.1 REQUIRED)
add_executable(busiest_cities busiest_cities.cc)
target_link_libraries(busiest_cities PRIVATE rabbet::rabbet)
