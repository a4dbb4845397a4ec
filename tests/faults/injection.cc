#include "faults/injection.h"

#include <sys/types.h>
#include <sys/uio.h>

#include <atomic>
#include <cerrno>
#include <memory>
#include <new>

#include "base/memory_pool.h"

namespace rabbet::faults {
namespace {

// A copy of the fault, since a thread such as the HTTP client's may still look at it when it ends.
struct {
  std::atomic<bool> is_in_force;
  std::atomic<Call> call;
  std::atomic<size_t> skipped;
  std::atomic<bool> lasts;
  std::atomic<const std::function<void()>*> on_strike;
  std::atomic<size_t> calls;
} current;

bool strikes(Call call) {
  if (!current.is_in_force || current.call != call) return false;
  const size_t before = current.calls++;
  if (before == current.skipped && call == Call::kCheck) (*current.on_strike)();
  return before == current.skipped || (before > current.skipped && current.lasts);
}

ssize_t fail_with(int code) {
  errno = code;
  return -1;
}

}  // namespace

bool inject(const Fault& fault, const std::function<void()>& work) {
  current.call = fault.call;
  current.skipped = fault.skipped;
  current.lasts = fault.lasts;
  current.on_strike = &fault.on_strike;
  current.calls = 0;
  current.is_in_force = true;
  const auto end = [](const Fault*) { current.is_in_force = false; };
  const std::unique_ptr<const Fault, decltype(end)> ending(&fault, end);
  work();
  return current.calls > fault.skipped;
}

// Defines what the linker puts in the place of `symbol`, in which `real_NAME` is the original.
#define WRAP(Result, name, symbol, ...)                         \
  Result real_##name(__VA_ARGS__) __asm__("__real_" symbol);    \
  Result wrapped_##name(__VA_ARGS__) __asm__("__wrap_" symbol); \
  Result wrapped_##name(__VA_ARGS__)

WRAP(void*, new, "_Znwm", size_t bytes) {
  if (strikes(Call::kAllocation)) throw std::bad_alloc();
  return real_new(bytes);
}

WRAP(void*, new_array, "_Znam", size_t bytes) {
  if (strikes(Call::kAllocation)) throw std::bad_alloc();
  return real_new_array(bytes);
}

WRAP(void*, allocate, "_ZN6rabbet14allocate_blockEm", size_t bytes) {
  return strikes(Call::kAllocation) ? nullptr : real_allocate(bytes);
}

WRAP(void, reserve, "_ZN6rabbet10MemoryPool7reserveEm", MemoryPool* pool, size_t bytes) {
  real_reserve(pool, strikes(Call::kCharge) ? pool->limit_bytes() + 1 : bytes);
}

WRAP(void, check_interrupt, "_ZN6rabbet15check_interruptEv") {
  strikes(Call::kCheck);
  real_check_interrupt();
}

WRAP(ssize_t, pread, "pread", int file, void* into, size_t bytes, off_t offset) {
  return strikes(Call::kRead) ? fail_with(EIO) : real_pread(file, into, bytes, offset);
}

WRAP(ssize_t, read, "read", int file, void* into, size_t bytes) {
  return strikes(Call::kRead) ? fail_with(EIO) : real_read(file, into, bytes);
}

WRAP(ssize_t, write, "write", int file, const void* from, size_t bytes) {
  return strikes(Call::kWrite) ? fail_with(ENOSPC) : real_write(file, from, bytes);
}

WRAP(ssize_t, pwrite, "pwrite", int file, const void* from, size_t bytes, off_t offset) {
  return strikes(Call::kWrite) ? fail_with(ENOSPC) : real_pwrite(file, from, bytes, offset);
}

WRAP(ssize_t, writev, "writev", int file, const iovec* pieces, int count) {
  return strikes(Call::kWrite) ? fail_with(ENOSPC) : real_writev(file, pieces, count);
}

}  // namespace rabbet::faults
