// Stopping a statement, wherever its threads are.
//
// A thread works for one statement at a time, inside an InterruptScope, so a loop can ask whether to go on
// without having been handed anything. Tasks ask before each step and Buffer::allocate asks too, which covers
// whatever works a batch at a time. A loop or wait that can last milliseconds without either must ask itself.
#pragma once

#include <algorithm>
#include <cstddef>
#include <stop_token>

namespace rabbet {

// While it lasts, this thread's work is interrupted by `token`. Scopes nest, and the innermost counts.
class InterruptScope {
 public:
  explicit InterruptScope(std::stop_token token);
  InterruptScope(const InterruptScope&) = delete;
  InterruptScope& operator=(const InterruptScope&) = delete;
  ~InterruptScope();

 private:
  std::stop_token token_;
  const std::stop_token* outer_;
};

// The token of this thread's scope, to wait on or to hand on with work. Outside any, it never stops.
std::stop_token interrupt_token();

// Throws ErrorKind::kInterrupted once that token has been stopped, and from then on at every call: code that
// swallows the error only delays it.
void check_interrupt();

// So many simple steps take about a millisecond even if each misses the cache, and dwarf a check.
inline constexpr size_t kStepsBetweenChecks = size_t{1} << 15;

// Calls `work(begin, end)` on consecutive stretches of `count` simple steps, with a check before each.
template <typename Work>
void in_stretches(size_t count, Work work) {
  for (size_t begin = 0; begin < count; begin += kStepsBetweenChecks) {
    check_interrupt();
    work(begin, std::min(count, begin + kStepsBetweenChecks));
  }
}

// Spaces out the checks of a loop whose turns differ in cost.
class InterruptPacer {
 public:
  void add_steps(size_t steps = 1) {
    steps_ += steps;
    if (steps_ < kStepsBetweenChecks) [[likely]]
      return;
    steps_ = 0;
    check_interrupt();
  }

 private:
  size_t steps_ = 0;
};

}  // namespace rabbet
