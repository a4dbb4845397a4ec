#include "base/buffer.h"

#include <array>
#include <cstring>

#include "base/blocks.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/keep_alive.h"
#include "base/memory_pool.h"

namespace rabbet {
namespace {

struct FreeBlock {
  size_t bytes;

  void operator()(std::byte* block) const { free_block(block, bytes + Buffer::kPadding); }
};

struct FreeChargedBlock {
  size_t bytes;
  std::shared_ptr<MemoryPool> pool;

  void operator()(std::byte* block) const {
    free_block(block, bytes + Buffer::kPadding);
    pool->release(bytes);
  }
};

using KeepBoth = std::array<KeepAlive, 2>;

}  // namespace

Buffer Buffer::allocate(size_t bytes, MemoryPool* pool) {
  check_interrupt();
  if (pool != nullptr) pool->reserve(bytes);
  std::byte* block = allocate_block(bytes + kPadding);
  if (block == nullptr) {
    if (pool != nullptr) pool->release(bytes);
    throw Error(ErrorKind::kOutOfMemory, "the system cannot provide " + describe_bytes(bytes));
  }
  if (pool == nullptr) return {{block, FreeBlock{bytes}}, bytes};
  return {{block, FreeChargedBlock{bytes, pool->shared_from_this()}}, bytes};
}

Buffer Buffer::zeroed(size_t bytes, MemoryPool* pool) {
  Buffer buffer = allocate(bytes, pool);
  constexpr size_t kBytesBetweenChecks = size_t{4} << 20;  // The first touch of a page is slow.
  for (size_t done = 0; done < bytes; done += kBytesBetweenChecks) {
    if (done > 0) check_interrupt();
    std::memset(buffer.as() + done, 0, std::min(kBytesBetweenChecks, bytes - done));
  }
  return buffer;
}

KeepAlive keep_both(KeepAlive a, KeepAlive b) {
  if (!a || a == b) return b;
  if (!b) return a;
  return std::make_unique<KeepBoth>(KeepBoth{std::move(a), std::move(b)});
}

Kept look_inside(const KeepAlive& kept) {
  if (const auto* block = std::get_deleter<FreeBlock>(kept)) return {block, block->bytes};
  if (const auto* block = std::get_deleter<FreeChargedBlock>(kept)) return {block, block->bytes};
  if (const auto* list = std::get_deleter<std::default_delete<std::vector<Buffer>>>(kept)) {
    return {.identity = list, .buffers = *static_cast<const std::vector<Buffer>*>(kept.get())};
  }
  if (const auto* list = std::get_deleter<std::default_delete<std::vector<KeepAlive>>>(kept)) {
    return {.identity = list, .others = *static_cast<const std::vector<KeepAlive>*>(kept.get())};
  }
  if (const auto* both = std::get_deleter<std::default_delete<KeepBoth>>(kept)) {
    return {.identity = both, .others = *static_cast<const KeepBoth*>(kept.get())};
  }
  return {};
}

}  // namespace rabbet
