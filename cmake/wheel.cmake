# With RABBET_WHEEL, `cmake --install` lays out the files of a wheel, which tools/distribution.py completes.
add_custom_target(product DEPENDS rabbet rabbet_python)

install(DIRECTORY python/rabbet DESTINATION . PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${RABBET_BUNDLE}/ DESTINATION rabbet/lib FILES_MATCHING PATTERN *.so)
install_shipped(rabbet_python rabbet $ORIGIN/lib)

# The installer puts the program in bin/. The package is then in one of these: as in most installations, as in
# Debian's and Fedora's, or under pip's --target.
find_package(Python REQUIRED COMPONENTS Interpreter)
set(python python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
set(places lib/${python}/site-packages lib/${python}/dist-packages lib64/${python}/site-packages .)
list(TRANSFORM places REPLACE ".+" "$ORIGIN/../\\0/rabbet/lib")
list(JOIN places : places)
install_shipped(rabbet rabbet-${PROJECT_VERSION}.data/scripts ${places})
