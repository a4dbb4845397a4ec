// Where only groups with high counts are wanted, most rows of an exchange need never be merged.
//
// A group's rows all have one hash, so the total count of the rows with some bits of hash in common is a
// bound on the count of each group among them. Adding up those totals takes two words of a row and compares
// no key.
#pragma once

#include <atomic>
#include <mutex>
#include <queue>
#include <vector>

#include "exec/aggregate/demand.h"
#include "exec/rows/exchange.h"

namespace rabbet {

// The lowest count that is still wanted. Below a top-N it rises as groups are given. Safe to use from any
// thread.
class CountFloor {
 public:
  explicit CountFloor(const CountDemand& demand) : demand_(demand), floor_(demand.at_least) {}

  [[nodiscard]] size_t call() const { return demand_.call; }
  [[nodiscard]] uint64_t get() const { return floor_.load(std::memory_order_relaxed); }

  // So many complete groups will be given, with these counts.
  void note_groups(States counts, size_t groups);

 private:
  CountDemand demand_;
  std::atomic<uint64_t> floor_;
  std::mutex mutex_;
  std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> highest_;
};

// Use from one thread at a time.
class CountSieve {
 public:
  // The references outlive it.
  CountSieve(const RowLayout& layout, MemoryPool& pool) : layout_(layout), pool_(pool) {}

  // Prepares to sift the pages of one partition, or returns false if that would not pay.
  bool add_up(const Partition& pages, const CountFloor& floor);
  // The rows of one of those pages whose groups may reach the floor. They are good until the next call.
  RowSpan sift(const Page& page);

 private:
  const RowLayout& layout_;
  MemoryPool& pool_;
  Buffer totals_;  // A byte for each, which stops at its highest value.
  size_t mask_ = 0;
  uint8_t least_ = 0;
  Buffer sifted_;
};

}  // namespace rabbet
