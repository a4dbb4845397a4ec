#include "base/interrupt.h"

#include <utility>

#include "base/error.h"
#include "base/pulse.h"

namespace rabbet {
namespace {

constinit thread_local const std::stop_token* current_token = nullptr;

}  // namespace

InterruptScope::InterruptScope(std::stop_token token)
    : token_(std::move(token)), outer_(std::exchange(current_token, &token_)) {}

InterruptScope::~InterruptScope() { current_token = outer_; }

std::stop_token interrupt_token() { return current_token != nullptr ? *current_token : std::stop_token(); }

void check_interrupt() {
  Pulse::beat();
  if (current_token != nullptr && current_token->stop_requested()) [[unlikely]] {
    throw Error(ErrorKind::kInterrupted, "the query was cancelled");
  }
}

}  // namespace rabbet
