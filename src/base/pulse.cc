#include "base/pulse.h"

#include <utility>

namespace rabbet {
namespace {

constinit thread_local Pulse* current_pulse = nullptr;

}  // namespace

Pulse::Scope::Scope(Pulse* pulse) : outer_(std::exchange(current_pulse, pulse)) {}
Pulse::Scope::~Scope() { current_pulse = outer_; }

Pulse::Pulse(Listener listener, const std::stop_token& outer)
    : listener_(std::move(listener)), outer_(outer, PassOn{&stop_}) {}

void Pulse::beat() noexcept {
  Pulse* pulse = current_pulse;
  if (pulse == nullptr) return;
  const Clock::time_point now = Clock::now();
  if (now < pulse->due_ || pulse->stop_.stop_requested()) return;
  try {
    // The listener may call the library, for work that is no part of this statement.
    const Scope silence(nullptr);
    const InterruptScope apart({});
    const std::chrono::duration<double> elapsed = now - pulse->started_;
    if (!pulse->listener_(elapsed.count(), pulse->gauge_ ? pulse->gauge_() : 0)) pulse->stop_.request_stop();
  } catch (...) {
    pulse->stop_.request_stop();
  }
  pulse->due_ = Clock::now() + kPeriod;
}

void Pulse::measure_by(Gauge gauge) {
  if (current_pulse != nullptr) current_pulse->gauge_ = std::move(gauge);
}

}  // namespace rabbet
