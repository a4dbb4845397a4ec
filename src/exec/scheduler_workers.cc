#include "exec/scheduler_workers.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "base/interrupt.h"

namespace rabbet {
namespace {

// One call of `for_each`.
class Loop {
 public:
  Loop(size_t count, const std::function<void(size_t)>& work) : count_(count), work_(work) {}

  // Whether there may be more to do.
  bool step() {
    const size_t number = next_++;
    if (number >= count_) return false;
    try {
      work_(number);
    } catch (...) {
      next_ = count_;
      const std::scoped_lock lock(mutex_);
      if (number < failed_) error_ = std::current_exception();
      failed_ = std::min(failed_, number);
    }
    return true;
  }

  void throw_any_error() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  size_t count_;
  const std::function<void(size_t)>& work_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;
  size_t failed_ = SIZE_MAX;
  std::exception_ptr error_;
};

class SchedulerWorkers final : public Workers {
 public:
  SchedulerWorkers(std::shared_ptr<ThreadPool> pool, size_t threads)
      : pool_(std::move(pool)), threads_(threads) {}

  [[nodiscard]] size_t threads() const override { return threads_; }

  void for_each(size_t count, const std::function<void(size_t)>& work) const override {
    const std::function<void(size_t)> checked = [&, token = interrupt_token()](size_t number) {
      const InterruptScope scope(token);
      check_interrupt();
      work(number);
    };
    const size_t slices = std::min(count, threads_);
    if (slices <= 1) return OneWorker().for_each(count, checked);

    Loop loop(count, checked);
    std::atomic<size_t> unfinished = slices;
    // It goes before all that its slices refer to.
    const std::shared_ptr<Scheduler> scheduler = make_threaded_scheduler(pool_);
    for (size_t i = 0; i < slices; ++i) {
      scheduler->submit([&loop, &unfinished, &scheduler = *scheduler] {
        if (loop.step()) return true;
        if (--unfinished == 0) scheduler.notify();
        return false;
      });
    }
    scheduler->work_until([&] { return unfinished == 0; });
    loop.throw_any_error();
  }

 private:
  std::shared_ptr<ThreadPool> pool_;
  size_t threads_;
};

}  // namespace

std::shared_ptr<const Workers> make_workers(std::shared_ptr<ThreadPool> pool, size_t threads) {
  return std::make_shared<SchedulerWorkers>(std::move(pool), threads);
}

}  // namespace rabbet
