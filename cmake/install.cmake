# What `cmake --install` leaves: the program, and a library that find_package(rabbet) finds.
include(CMakePackageConfigHelpers)
include(cmake/shared_library.cmake)
add_custom_target(product DEPENDS rabbet rabbet_shared rabbet_python)

install_shipped(rabbet bin $ORIGIN/../lib/rabbet)
install_shipped(rabbet_shared lib $ORIGIN/rabbet EXPORT rabbet)
install(DIRECTORY ${RABBET_BUNDLE}/ DESTINATION lib/rabbet FILES_MATCHING PATTERN *.so)
install(DIRECTORY include/rabbet DESTINATION include)

install(EXPORT rabbet NAMESPACE rabbet:: DESTINATION lib/cmake/rabbet FILE rabbet-config.cmake)
write_basic_package_version_file(rabbet-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/rabbet-config-version.cmake DESTINATION lib/cmake/rabbet)
