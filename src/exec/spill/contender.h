#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace rabbet {

// A query's place among those of its database that need much memory, and so must leave room for each other.
// Safe to use from any thread.
class Contender {
 public:
  using Count = std::shared_ptr<std::atomic<size_t>>;

  explicit Contender(Count count) : count_(std::move(count)) {}
  Contender(const Contender&) = delete;
  Contender& operator=(const Contender&) = delete;
  ~Contender() {
    if (is_counted_) --*count_;
  }

  // The query counts from now until it ends. Returns how many do.
  size_t contend() {
    std::call_once(counting_, [this] {
      ++*count_;
      is_counted_ = true;
    });
    return *count_;
  }

 private:
  Count count_;
  std::once_flag counting_;
  bool is_counted_ = false;
};

}  // namespace rabbet
