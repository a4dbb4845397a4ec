#include "exec/aggregate/merger.h"

#include <algorithm>

namespace rabbet {

Progress Merger::advance() {
  if (unsent_.count > 0) {
    const size_t count = std::min(unsent_.count, setup_.options.batch_rows);
    Batch batch = finalize(unsent_.part(0, count));
    unsent_ = unsent_.part(count, unsent_.count - count);
    return Progress::give(std::move(batch));
  }
  if (next_page_ == share_.pages.size()) return begin_share() ? Progress::yield() : Progress::finished();
  if (share_.is_merged) {
    unsent_ = share_.pages[next_page_++].load(setup_.layout, table_.arena(), *setup_.pool);
    heap_ = share_.heap;
    return Progress::yield();
  }
  merge_next_page();
  if (next_page_ == share_.pages.size()) end_share();
  return Progress::yield();
}

bool Merger::begin_share() {
  table_.clear();
  heap_ = nullptr;
  next_page_ = 0;
  if (deferred_.empty()) {
    std::optional<MergeShare> claimed = claim_();
    const bool has_work = claimed.has_value();
    share_ = std::move(claimed).value_or(MergeShare());
    return has_work;
  }
  share_ = std::move(deferred_.back());
  deferred_.pop_back();
  return true;
}

void Merger::merge_next_page() {
  // A few giant groups cannot be divided, and once the hash has no bits to spare nothing can.
  constexpr size_t kFewestToDivide = 2;
  constexpr int kMaxUsedBits = 20;
  // Forced to spill, it is always short of memory, and one more round shows all that there is to see.
  constexpr int kMaxForcedBits = 4;
  const int max_bits = setup_.options.force_spilling ? kMaxForcedBits : kMaxUsedBits;
  // Groups that are being given cannot spill, so no task may load more than its share while others are idle.
  const bool has_loaded_too_much =
      share_.pages[next_page_].is_spilled() && table_.arena().allocated_bytes() > setup_.task_share;
  if (table_.size() >= kFewestToDivide && share_.used_bits <= max_bits &&
      (has_loaded_too_much || table_.is_short_of_memory())) {
    if (!overflow_) overflow_ = setup_.make_exchange(share_.used_bits);
    table_.flush(*overflow_);
    if (has_loaded_too_much) table_.spill();
  }
  if (next_page_ == 0) is_sifting_ = floor_ != nullptr && sieve_.add_up(share_.pages, *floor_);
  Page page = std::move(share_.pages[next_page_++]);
  if (is_sifting_) return table_.merge(sieve_.sift(page), false);
  table_.merge(page.load(setup_.layout, table_.arena(), *setup_.pool), page.is_spilled());
}

void Merger::end_share() {
  if (!overflow_) {
    unsent_ = table_.rows();
    if (floor_ != nullptr && unsent_.count > 0) {
      floor_->note_groups(setup_.layout.states(unsent_, floor_->call()), unsent_.count);
    }
    heap_ = keep_both(share_.heap, table_.arena().keep_alive());
    return;
  }
  table_.finish(*overflow_);
  const Partitioning& partitioning = overflow_->partitioning();
  const KeepAlive heap = keep_both(share_.heap, overflow_->heaps());
  for (size_t p = 0; p < partitioning.count(); ++p) {
    deferred_.push_back(
        {overflow_->take(p), heap, partitioning.used_bits + partitioning.bits, share_.sequence});
  }
  overflow_.reset();
}

Batch Merger::finalize(const RowSpan& rows) const {
  const RowLayout& layout = setup_.layout;
  Batch batch{.rows = rows.count, .sequence = share_.sequence};
  for (const size_t position : setup_.output) {
    const size_t call = position - layout.key_count();
    batch.columns.push_back(position < layout.key_count()
                                ? layout.read_key(position, rows, heap_)
                                : layout.aggregates()[call]->finalize(layout.states(rows, call), rows.count));
  }
  return batch;
}

}  // namespace rabbet
