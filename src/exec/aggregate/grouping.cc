#include "exec/aggregate/grouping.h"

namespace rabbet {

// Tables wait as they are for as long as one task could merge them all in a moment.
void Grouping::hand_over(std::unique_ptr<GroupTable> table) {
  constexpr size_t kMaxUnpartitionedGroups = size_t{1} << 15;
  const bool must_partition = setup_.options.partitions > 1 || setup_.options.force_spilling;
  const size_t limit = must_partition && setup_.layout.key_count() > 0 ? 0 : kMaxUnpartitionedGroups;
  std::unique_lock lock(mutex_);
  if (!table->has_flushed() && small_groups_ + table->size() <= limit) {
    small_groups_ += table->size();
    if (table->size() > 0) small_tables_.push_back(std::move(table));
    return;
  }
  partitioned_ = true;
  lock.unlock();
  table->finish(*exchange_);
}

Work Grouping::seal() {
  return {partitioned_ ? small_tables_.size() : 0,
          [this](size_t piece) { std::exchange(small_tables_[piece], nullptr)->finish(*exchange_); }};
}

MergeShare Grouping::take_share(size_t index) {
  if (partitioned_)
    return {exchange_->take(index), exchange_->heaps(), exchange_->partitioning().bits, index};
  MergeShare share{.is_merged = small_tables_.size() == 1};
  for (const std::unique_ptr<GroupTable>& table : std::exchange(small_tables_, {})) {
    share.pages.push_back({.row_count = table->size(), .rows = table->row_buffer()});
    share.heap = keep_both(share.heap, table->arena().keep_alive());
  }
  return share;
}

}  // namespace rabbet
