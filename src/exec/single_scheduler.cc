#include <condition_variable>
#include <deque>
#include <mutex>

#include "base/pulse.h"
#include "exec/scheduler.h"

namespace rabbet {
namespace {

class SingleScheduler final : public Scheduler {
 public:
  void submit(Slice slice) override {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(slice));
    announce();
  }

  void notify() override {
    const std::scoped_lock lock(mutex_);
    announce();
  }

  void work_until(const std::function<bool()>& done) override {
    std::unique_lock lock(mutex_);
    while (true) {
      const uint64_t seen = changes_;
      lock.unlock();
      Pulse::beat();
      if (done()) return;
      lock.lock();
      if (queue_.empty()) {
        changed_.wait_for(lock, Pulse::kPeriod, [&] { return changes_ != seen; });
        continue;
      }
      Slice slice = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      if (slice()) submit(std::move(slice));
      slice = nullptr;
      lock.lock();
    }
  }

 private:
  void announce() {
    ++changes_;
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t changes_ = 0;
  std::deque<Slice> queue_;
};

}  // namespace

std::shared_ptr<Scheduler> make_single_scheduler() { return std::make_shared<SingleScheduler>(); }

}  // namespace rabbet
