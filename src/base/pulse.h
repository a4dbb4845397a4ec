// How an application hears of a statement on the very thread that it lent to it, and can stop it from there.
//
// Every `check_interrupt` beats the pulse of its thread, if that has one, and so do the waits of a scheduler.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>

#include "base/interrupt.h"

namespace rabbet {

// Use from one thread at a time.
class Pulse {
 public:
  static constexpr std::chrono::milliseconds kPeriod{50};
  // Is told the seconds so far and the share done. It stops the statement by returning false or by throwing.
  using Listener = std::function<bool(double seconds, double done)>;
  using Gauge = std::function<double()>;

  // While it lasts, `pulse` is this thread's. Null silences the thread.
  class Scope {
   public:
    explicit Scope(Pulse* pulse);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Pulse* outer_;
  };

  Pulse(Listener listener, const std::stop_token& outer);

  // Stopped by the listener, or with `outer`.
  [[nodiscard]] std::stop_token token() const { return stop_.get_token(); }

  // These act on this thread's pulse, and do nothing if it has none.
  //
  // Calls the listener, if a period has passed since the last call.
  static void beat() noexcept;
  // From now on the share done comes from `gauge`.
  static void measure_by(Gauge gauge);

 private:
  using Clock = std::chrono::steady_clock;

  struct PassOn {
    std::stop_source* stop;
    void operator()() const { stop->request_stop(); }
  };

  Listener listener_;
  Gauge gauge_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point due_ = started_ + kPeriod;
  std::stop_source stop_;
  std::stop_callback<PassOn> outer_;
};

// Waits until `ready()`, or throws ErrorKind::kInterrupted.
template <typename Ready>
void wait_unless_interrupted(std::condition_variable_any& changed, std::unique_lock<std::mutex>& lock,
                             Ready ready) {
  while (!changed.wait_for(lock, interrupt_token(), Pulse::kPeriod, ready)) {
    lock.unlock();
    check_interrupt();
    lock.lock();
  }
}

}  // namespace rabbet
