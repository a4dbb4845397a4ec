# How every target is compiled and linked.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS ON) # The standard library treats __int128 as an integer only with them.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Contraction stays off so that a floating-point result is the same on every SIMD target.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
add_link_options(-fuse-ld=lld -Wl,--as-needed)

# Hot kernels are compiled three times on x86: for the baseline, AVX2 and Ice Lake's AVX-512.
add_compile_definitions(
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE)")

if(RABBET_SANITIZERS)
  add_compile_options(-O1 -gline-tables-only -fsanitize=${RABBET_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${RABBET_SANITIZERS})
else()
  # One set of objects serves the program, the shared library and the Python module.
  add_compile_options(-fPIC -fno-semantic-interposition -fvisibility-inlines-hidden -ffunction-sections -fdata-sections)
  add_link_options(-Wl,--gc-sections)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    # For popcnt and SSE 4.2, which processors have had since 2009. Tuning for those would split wide loads.
    add_compile_options(-march=x86-64-v2 -mtune=generic)
  endif()
endif()
