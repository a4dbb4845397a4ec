#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>

namespace rabbet {

// The threads that the queries of a database share. They start when there is first work for them.
//
// A thread that waits for a result works too, so a pool for n threads has at most n - 1 of its own, and these
// stand aside for callers: no more than n threads work at once, unless more callers than that are waiting.
class ThreadPool;
std::shared_ptr<ThreadPool> make_thread_pool(size_t threads);
// Makes the pool's own threads leave the work to callers. Returns whether all had done so in time.
bool pause_threads(ThreadPool& pool, std::chrono::milliseconds patience);
void resume_threads(ThreadPool& pool);

// Runs the slices of one query. Safe to use from any thread. Destroying it drops the slices that wait, and
// waits for those that run.
class Scheduler {
 public:
  // Does a little work, never throws, and returns whether it has more to do.
  using Slice = std::function<bool()>;

  virtual ~Scheduler() = default;

  // If this throws, the slice will not run.
  virtual void submit(Slice slice) = 0;
  // The same from a thread that is about to look for work itself, so that one slice wakes no other.
  virtual void submit_next(Slice slice) { submit(std::move(slice)); }

  // Runs slices on this thread until `done()`, which is asked between slices and after each `notify`. It runs
  // none of another query's, so that no query can hold up this one's rows or its end.
  virtual void work_until(const std::function<bool()>& done) = 0;
  virtual void notify() = 0;
};

// Runs slices first in, first out, and only inside `work_until`: the same query always takes the same steps.
std::shared_ptr<Scheduler> make_single_scheduler();

// The pool's threads steal slices from each of its schedulers in turn.
std::shared_ptr<Scheduler> make_threaded_scheduler(std::shared_ptr<ThreadPool> pool);

}  // namespace rabbet
