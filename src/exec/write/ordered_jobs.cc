#include "exec/write/ordered_jobs.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>

#include "base/interrupt.h"

namespace rabbet {

// Slices share it, since they may still be in the scheduler when the job is gone.
class OrderedJobs::Entry {
 public:
  explicit Entry(Job job) : job_(std::move(job)), unclaimed_(job_.pieces) {}

  [[nodiscard]] const Job& job() const { return job_; }

  // Whether pieces are left.
  bool run_piece() {
    std::unique_lock lock(mutex_);
    if (unclaimed_ == 0) return false;
    const size_t piece = job_.pieces - unclaimed_--;
    ++running_;
    lock.unlock();
    std::exception_ptr error;
    try {
      const InterruptScope scope(token_);
      check_interrupt();
      job_.work(piece);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (error && !error_) {
      error_ = std::move(error);
      unclaimed_ = 0;
    }
    if (--running_ == 0 && unclaimed_ == 0) {
      job_.work = nullptr;
      idle_.notify_all();
    }
    return unclaimed_ > 0;
  }

  bool is_finished() {
    const std::scoped_lock lock(mutex_);
    return unclaimed_ == 0 && running_ == 0;
  }

  // Requires is_finished().
  void deliver() {
    const auto delivery = std::exchange(job_.deliver, nullptr);
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    delivery();
  }

  void abandon() {
    std::unique_lock lock(mutex_);
    unclaimed_ = 0;
    idle_.wait(lock, [&] { return running_ == 0; });
    job_ = {};
  }

 private:
  Job job_;
  std::stop_token token_ = interrupt_token();
  std::mutex mutex_;
  std::condition_variable idle_;
  size_t unclaimed_;
  size_t running_ = 0;
  std::exception_ptr error_;
};

OrderedJobs::~OrderedJobs() {
  for (const auto& entry : jobs_) entry->abandon();
}

void OrderedJobs::add(Job job) {
  const size_t workers = std::min(job.pieces, tasks_);
  pieces_ += job.pieces;
  bytes_ += job.bytes;
  const auto entry = jobs_.emplace_back(std::make_shared<Entry>(std::move(job)));
  for (size_t i = 0; i < workers; ++i) {
    scheduler_.submit([entry, &scheduler = scheduler_] {
      const bool has_more = entry->run_piece();
      if (!has_more) scheduler.notify();
      return has_more;
    });
  }
  while (is_full()) deliver_first();
  deliver_finished();
}

// While the first job is delivered, the others should have enough for every thread.
bool OrderedJobs::is_full() const {
  if (jobs_.empty()) return false;
  return bytes_ > max_bytes_ || pieces_ - jobs_.front()->job().pieces >= 2 * tasks_;
}

void OrderedJobs::deliver_finished() {
  while (!jobs_.empty() && jobs_.front()->is_finished()) deliver_first();
}

void OrderedJobs::finish() {
  while (!jobs_.empty()) deliver_first();
}

void OrderedJobs::deliver_first() {
  const std::shared_ptr<Entry> first = jobs_.front();
  scheduler_.work_until([&] { return first->is_finished(); });
  jobs_.pop_front();
  pieces_ -= first->job().pieces;
  bytes_ -= first->job().bytes;
  check_interrupt();
  first->deliver();
}

}  // namespace rabbet
