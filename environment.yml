# The compiler, tools and libraries that ./dev installs. Python's packages are in requirements-dev.txt.
name: rabbet
channels: [conda-forge]
dependencies:
  - clang=22
  - clangxx=22
  - clang-tools=22
  - compiler-rt=22
  - lld=22
  - llvm-tools=22  # For the symbolizer, which gives a sanitizer's report its line numbers.
  - sysroot_linux-64=2.28
  - cmake
  - ninja
  - ccache
  - patchelf
  - pkg-config
  - python=3.12
  - pip
  - wheel

  - brotli
  - cli11
  - fast_float
  - fmt
  - gtest
  - howardhinnant_date
  - libboost-headers
  - libcurl
  - libdeflate
  - libedit
  - libiconv
  - libhwy
  - libutf8proc
  - rhash
  - lz4-c
  - nanobind
  - nlohmann_json
  - pugixml
  - simdjson
  - simdutf
  - snappy
  - xxhash
  - zlib-ng
  - zstd
  # Newer builds of these two need a newer libstdc++ than Debian 12 has.
  - re2 ==2024.07.02 *_2
  - libabseil=20240722
