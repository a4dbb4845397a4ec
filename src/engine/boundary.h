// The edge of the library, which std::bad_alloc does not cross.
#pragma once

#include <new>

namespace rabbet {

// Throws ErrorKind::kOutOfMemory. After `prepare_for_no_memory`, that works even if no allocation does.
[[noreturn]] void fail_for_no_memory();
void prepare_for_no_memory();

// For the body of each public function that allocates. What the application's own callbacks throw passes.
template <typename Work>
decltype(auto) as_errors(const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    fail_for_no_memory();
  }
}

}  // namespace rabbet
