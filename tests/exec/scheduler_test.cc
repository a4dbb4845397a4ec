#include "exec/scheduler.h"

#include <gtest/gtest.h>

#include <atomic>
#include <latch>
#include <thread>
#include <vector>

namespace rabbet {
namespace {

TEST(Scheduler, RunsEverySliceToItsEnd) {
  for (const size_t threads : {0, 1, 4}) {
    std::atomic<int> steps = 0;
    std::atomic<int> ended = 0;
    const auto scheduler =
        threads == 0 ? make_single_scheduler() : make_threaded_scheduler(make_thread_pool(threads));
    for (int slice = 0; slice < 50; ++slice) {
      scheduler->submit([&, raw = scheduler.get(), left = 20]() mutable {
        ++steps;
        if (--left > 0) return true;
        ++ended;
        raw->notify();
        return false;
      });
    }
    scheduler->work_until([&] { return ended == 50; });
    EXPECT_EQ(steps, 1000);
  }
}

TEST(Scheduler, ThePoolTurnsFromEndlessSlicesToAnotherQuery) {
  std::latch ran(1);
  const auto pool = make_thread_pool(2);
  const auto endless = make_threaded_scheduler(pool);
  const auto brief = make_threaded_scheduler(pool);
  for (int slice = 0; slice < 8; ++slice) endless->submit([] { return true; });
  brief->submit([&] {
    ran.count_down();
    return false;
  });
  ran.wait();
  EXPECT_TRUE(ran.try_wait());
}

TEST(Scheduler, ACallerRunsOnlyItsOwnSlicesAndTheRestAreDropped) {
  const auto pool = make_thread_pool(1);
  const auto others_runs = std::make_shared<int>(0);
  auto other = make_threaded_scheduler(pool);
  other->submit([others_runs] { return ++*others_runs > 0; });
  int left = 100;
  const auto own = make_threaded_scheduler(pool);
  own->submit([&] { return --left > 0; });
  own->work_until([&] { return left == 0; });
  other.reset();
  EXPECT_EQ(*others_runs, 0);
  EXPECT_EQ(others_runs.use_count(), 1);
}

TEST(Scheduler, ThePoolStandsAsideForCallers) {
  constexpr int kThreads = 3;
  const auto pool = make_thread_pool(kThreads);
  std::atomic<int> callers_at_work = 0;
  std::atomic<int> slices_by_pool = 0;
  std::atomic<int> slices_by_callers = 0;
  std::latch counted(kThreads);
  static thread_local int own_slices = -1;  // It stays so on the pool's threads.
  std::vector<std::jthread> callers;
  for (int caller = 0; caller < kThreads; ++caller) {
    callers.emplace_back([&] {
      own_slices = 0;
      const auto scheduler = make_threaded_scheduler(pool);
      for (int slice = 0; slice < kThreads; ++slice) {
        scheduler->submit([&] {
          if (own_slices >= 0 && own_slices++ == 0) ++callers_at_work;
          if (callers_at_work == kThreads && slices_by_callers < 1000) {
            ++(own_slices < 0 ? slices_by_pool : slices_by_callers);
          }
          std::this_thread::yield();
          return true;
        });
      }
      // No caller leaves while slices are still being counted.
      scheduler->work_until([&] { return slices_by_callers >= 1000; });
      counted.arrive_and_wait();
    });
  }
  callers.clear();
  EXPECT_LT(slices_by_pool, kThreads);  // Each of its threads may finish the slice that it had begun.
}

}  // namespace
}  // namespace rabbet
