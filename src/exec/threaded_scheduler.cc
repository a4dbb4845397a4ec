// Each query has a queue. The thread that waits for the query takes slices from that queue alone, and the
// pool's own threads from all in turn. A thread stays with a slice for as long as that has more to do and no
// other query waits, which keeps a task's state in one core's cache; morsels balance the load in a pipeline.
//
// Slices and queues move between lists by splicing, so only `submit` can fail for want of memory.
#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "base/pulse.h"
#include "exec/scheduler.h"

namespace rabbet {
namespace {

using Slices = std::list<Scheduler::Slice>;

// Tells waiting threads to look again.
class Signal {
 public:
  [[nodiscard]] uint32_t count() const { return count_; }

  void raise() {
    ++count_;
    if (sleepers_ == 0) return;
    const std::scoped_lock lock(mutex_);
    raised_.notify_all();
  }

  // The gap between two pipelines is usually shorter than it takes to put a thread to sleep and wake it.
  void wait_past(uint32_t seen, std::chrono::milliseconds patience) {
    constexpr int kYieldsBeforeSleep = 200;
    for (int i = 0; i < kYieldsBeforeSleep; ++i) {
      if (count_ != seen) return;
      std::this_thread::yield();
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    raised_.wait_for(lock, patience, [&] { return count_ != seen; });
    --sleepers_;
  }

 private:
  std::atomic<uint32_t> count_ = 0;
  std::atomic<uint32_t> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable raised_;
};

}  // namespace

class ThreadPool {
 public:
  struct QueueState {
    Slices slices;
    size_t helpers = 0;  // The pool's threads that hold one of its slices.
    bool is_closed = false;
    Signal changed;
  };
  using Queue = std::list<QueueState>::iterator;

  explicit ThreadPool(size_t threads) : threads_(threads), unstarted_(threads > 0 ? threads - 1 : 0) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  ~ThreadPool() {
    {
      const std::scoped_lock lock(mutex_);
      is_stopping_ = true;
    }
    changed_.raise();
    for (std::thread& worker : workers_) worker.join();
  }

  Queue open() {
    const std::scoped_lock lock(mutex_);
    return empty_.emplace(empty_.end());
  }

  void close(Queue queue) {
    std::list<QueueState> closed;  // Its slices are freed outside the lock.
    std::unique_lock lock(mutex_);
    queue->is_closed = true;
    unfinished_ -= queue->slices.size();
    closed.splice(closed.end(), queue->slices.empty() ? empty_ : ready_, queue);
    helper_left_.wait(lock, [&] { return queue->helpers == 0; });
  }

  void submit(Queue queue, Scheduler::Slice slice, bool is_next) {
    Slices added;
    added.push_back(std::move(slice));
    const std::scoped_lock lock(mutex_);
    // The thread that waits for the result takes the first slice, so a query that does not divide neither
    // starts nor wakes another.
    const bool wants_help = !is_next || !queue->slices.empty();
    if (wants_help && unfinished_ > workers_.size() && unstarted_ > 0) add_worker();
    ++unfinished_;
    put(queue, added, wants_help);
  }

  bool pause(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    is_paused_ = true;
    return helper_left_.wait_for(lock, patience, [&] { return helpers_ == 0; });
  }
  void resume() {
    const std::scoped_lock lock(mutex_);
    is_paused_ = false;
    if (!ready_.empty()) changed_.raise();
  }

  // These two are for the thread that waits for the queue's query. There may be no slice to take.
  void take_own(Queue queue, Slices& held) {
    const std::scoped_lock lock(mutex_);
    if (!queue->slices.empty()) take(queue, held);
  }
  // `held` is empty if the slice has finished.
  void leave_own(Queue queue, Slices& held) {
    const std::scoped_lock lock(mutex_);
    leave(queue, held);
  }

 private:
  void add_worker() {
    try {
      workers_.emplace_back([this] { work(); });
      --unstarted_;
    } catch (const std::system_error&) {
      unstarted_ = 0;  // The system allows no more, and those that there are can do all the work.
    }
  }

  void put(Queue queue, Slices& held, bool wants_help = true) {
    if (queue->slices.empty()) ready_.splice(ready_.end(), empty_, queue);
    queue->slices.splice(queue->slices.end(), held);
    queue->changed.raise();
    if (wants_help) changed_.raise();
  }

  void take(Queue queue, Slices& held) {
    ++busy_;
    held.splice(held.end(), queue->slices, queue->slices.begin());
    std::list<QueueState>& home = queue->slices.empty() ? empty_ : ready_;
    home.splice(home.end(), ready_, queue);
  }

  void leave(Queue queue, Slices& held) {
    --busy_;
    if (!held.empty()) return put(queue, held);
    --unfinished_;
    if (!ready_.empty() && busy_ + 1 >= threads_) changed_.raise();  // A worker that stood aside may go on.
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (!is_stopping_) {
      if (!ready_.empty() && busy_ < threads_ && !is_paused_) {
        help(ready_.begin(), lock);
        continue;
      }
      const uint32_t seen = changed_.count();
      lock.unlock();
      changed_.wait_past(seen, std::chrono::hours(1));
      lock.lock();
    }
  }

  void help(Queue queue, std::unique_lock<std::mutex>& lock) {
    Slices held;
    take(queue, held);
    ++queue->helpers;
    ++helpers_;
    do {
      const bool is_wanted = !queue->is_closed;
      lock.unlock();
      if (!is_wanted || !held.front()()) held.clear();
      lock.lock();
    } while (!held.empty() && (queue->is_closed || !must_give_way(queue)));
    leave(queue, held);
    --helpers_;
    if ((--queue->helpers == 0 && queue->is_closed) || is_paused_) helper_left_.notify_all();
  }

  // To a caller that has begun to work, or to another query.
  [[nodiscard]] bool must_give_way(Queue queue) const {
    return is_paused_ || busy_ > threads_ || ready_.size() > (queue->slices.empty() ? 0 : 1);
  }

  const size_t threads_;
  Signal changed_;

  std::mutex mutex_;             // For all below, and for the queues.
  std::list<QueueState> ready_;  // Those with slices, the next to be helped first.
  std::list<QueueState> empty_;
  size_t unfinished_ = 0;  // Slices.
  size_t busy_ = 0;        // Threads that hold a slice, callers included.
  size_t helpers_ = 0;     // The pool's own among them.
  std::condition_variable helper_left_;
  std::vector<std::thread> workers_;
  size_t unstarted_;
  bool is_paused_ = false;
  bool is_stopping_ = false;
};

namespace {

class ThreadedScheduler final : public Scheduler {
 public:
  explicit ThreadedScheduler(std::shared_ptr<ThreadPool> pool)
      : pool_(std::move(pool)), queue_(pool_->open()) {}
  ThreadedScheduler(const ThreadedScheduler&) = delete;
  ThreadedScheduler& operator=(const ThreadedScheduler&) = delete;
  ~ThreadedScheduler() override { pool_->close(queue_); }

  void submit(Slice slice) override { pool_->submit(queue_, std::move(slice), /*is_next=*/false); }
  void submit_next(Slice slice) override { pool_->submit(queue_, std::move(slice), /*is_next=*/true); }
  void notify() override { queue_->changed.raise(); }

  void work_until(const std::function<bool()>& done) override {
    Slices held;
    const auto put_back = [this](Slices* slices) {
      if (!slices->empty()) pool_->leave_own(queue_, *slices);
    };
    const std::unique_ptr<Slices, decltype(put_back)> leaving(&held, put_back);
    while (true) {
      const uint32_t seen = queue_->changed.count();
      Pulse::beat();
      if (done()) return;
      if (held.empty()) pool_->take_own(queue_, held);
      if (held.empty()) {
        queue_->changed.wait_past(seen, Pulse::kPeriod);
      } else if (!held.front()()) {
        held.clear();
        pool_->leave_own(queue_, held);
      }
    }
  }

 private:
  std::shared_ptr<ThreadPool> pool_;
  ThreadPool::Queue queue_;
};

}  // namespace

std::shared_ptr<ThreadPool> make_thread_pool(size_t threads) { return std::make_shared<ThreadPool>(threads); }

bool pause_threads(ThreadPool& pool, std::chrono::milliseconds patience) { return pool.pause(patience); }
void resume_threads(ThreadPool& pool) { pool.resume(); }

std::shared_ptr<Scheduler> make_threaded_scheduler(std::shared_ptr<ThreadPool> pool) {
  return std::make_shared<ThreadedScheduler>(std::move(pool));
}

}  // namespace rabbet
