// Where the bytes of buffers come from: one heap for the process, behind a small cache in each thread. Safe
// to use from any thread, and after a fork.
#pragma once

#include <cstddef>

namespace rabbet {

// Aligned to 16 bytes. Null if the system has no memory.
std::byte* allocate_block(size_t bytes);
// `bytes` is the size that was asked for.
void free_block(std::byte* block, size_t bytes) noexcept;
// Gives unused memory back to the system, but for `spare_bytes`.
void trim_blocks(size_t spare_bytes) noexcept;

}  // namespace rabbet
