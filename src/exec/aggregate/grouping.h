// Grouping runs in two phases. First each task folds its rows into groups of its own (grouper.h). Then groups
// with equal keys are merged and finalised (merger.h): all at once if they are few, and otherwise a partition
// at a time, through an exchange that spills when memory is short.
#pragma once

#include <mutex>
#include <vector>

#include "exec/aggregate/merger.h"

namespace rabbet {

// What lies between the phases. Safe to use from any thread.
class Grouping {
 public:
  explicit Grouping(GroupingSetup setup)
      : setup_(std::move(setup)), exchange_(setup_.make_exchange(std::nullopt)) {}

  [[nodiscard]] const GroupingSetup& setup() const { return setup_; }
  [[nodiscard]] Exchange& exchange() { return *exchange_; }

  // Ends a task's first phase.
  void hand_over(std::unique_ptr<GroupTable> table);
  // What is left to do once all tasks have, which may have no pieces.
  Work seal();

  // After that. Each share is taken once.
  [[nodiscard]] size_t share_count() const { return partitioned_ ? exchange_->partitioning().count() : 1; }
  MergeShare take_share(size_t index);

 private:
  GroupingSetup setup_;
  std::unique_ptr<Exchange> exchange_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<GroupTable>> small_tables_;
  size_t small_groups_ = 0;
  bool partitioned_ = false;
};

}  // namespace rabbet
