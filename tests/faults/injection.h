// Makes the n-th call of some kind fail. The linker leads each such call here (see CMakeLists.txt), so the
// library holds no hook for it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace rabbet::faults {

enum class Call : uint8_t {
  kAllocation,  // operator new throws, or the allocator of buffers gives null.
  kCharge,      // A pool finds the budget spent.
  kRead,        // EIO.
  kWrite,       // ENOSPC.
  kCheck,       // check_interrupt, which does not fail but is preceded by `Fault::on_strike`.
};

struct Fault {
  Call call = Call::kAllocation;
  size_t skipped = 0;  // So many calls succeed first.
  bool lasts = false;  // All later ones fail too.
  std::function<void()> on_strike;
};

// Runs `work` with the fault in force on all threads. Returns whether it struck.
bool inject(const Fault& fault, const std::function<void()>& work);

}  // namespace rabbet::faults
