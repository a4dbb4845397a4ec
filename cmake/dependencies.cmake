# The libraries that the engine links, as one interface target.
add_library(rabbet_dependencies INTERFACE)

# Other packages cache this. Left there, it would add -pthread to the flags from the second configuration on, and the
# precompiled header would no longer match them.
unset(THREADS_HAVE_PTHREAD_ARG CACHE)
find_package(Threads REQUIRED)
target_link_libraries(rabbet_dependencies INTERFACE Threads::Threads)

# These packages say how their headers are compiled.
foreach(package fmt hwy libdeflate simdjson)
  find_package(${package} REQUIRED)
endforeach()
target_link_libraries(rabbet_dependencies INTERFACE
                      "$<COMPILE_ONLY:fmt::fmt;hwy::hwy;libdeflate::libdeflate_shared;simdjson::simdjson>")

link_shared_libraries(rabbet_dependencies
  AT_START hwy simdjson simdutf
  ON_FIRST_USE
    fmt hwy_contrib re2 utf8proc
    brotlidec deflate lz4 zstd
    snappy   # Only for writing: the reader has a Snappy decoder of its own.
    z-ng     # For gzipped text, as libdeflate cannot stream.
    iconv
    rhash    # Digests. OpenSSL would take milliseconds to load.
    pugixml  # S3's listings.
    edit     # The shell's line editor.
  # The system's libcurl knows the system's certificates, and gets its security fixes.
  FROM_SYSTEM curl)
