// Loops that are usually short, but may run over a whole column. Only long ones check for an interrupt.
#pragma once

#include <algorithm>
#include <cstring>

#include "base/interrupt.h"

namespace rabbet {

// Calls `step(i)` for each `i` below `count`.
template <typename Step>
[[gnu::always_inline]] inline void for_each_step(size_t count, Step step) {
  for (size_t i = 0;; check_interrupt()) {
    for (const size_t end = std::min(count, i + kStepsBetweenChecks); i < end; ++i) step(i);
    if (i == count) [[likely]]
      return;
  }
}

// memcpy, which is slow where it touches pages for the first time.
inline void copy_long(void* to, const void* from, size_t bytes) {
  constexpr size_t kBytesBetweenChecks = size_t{4} << 20;
  for (size_t done = 0; done < bytes; done += kBytesBetweenChecks) {
    if (done > 0) check_interrupt();
    std::memcpy(static_cast<std::byte*>(to) + done, static_cast<const std::byte*>(from) + done,
                std::min(kBytesBetweenChecks, bytes - done));
  }
}

}  // namespace rabbet
