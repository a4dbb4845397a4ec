#pragma once

#include <condition_variable>
#include <mutex>
#include <string>

#include "base/event.h"
#include "base/pulse.h"

namespace rabbet {

// The end of a request, for a task to be woken by or a thread to wait for. What the request has written can
// be read from then on. Safe to use from any thread.
class Arrival {
 public:
  // `problem` is empty if all went well.
  void complete(std::string problem) {
    {
      const std::scoped_lock lock(mutex_);
      problem_ = std::move(problem);
      is_complete_ = true;
    }
    completed_.notify_all();
    event_->fire();
  }

  [[nodiscard]] bool is_complete() const {
    const std::scoped_lock lock(mutex_);
    return is_complete_;
  }
  [[nodiscard]] const EventPtr& event() const { return event_; }

  // Gives the problem. The wait can be interrupted.
  const std::string& wait() const {
    std::unique_lock lock(mutex_);
    wait_unless_interrupted(completed_, lock, [&] { return is_complete_; });
    return problem_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable_any completed_;
  bool is_complete_ = false;
  std::string problem_;
  EventPtr event_ = std::make_shared<Event>();
};

}  // namespace rabbet
