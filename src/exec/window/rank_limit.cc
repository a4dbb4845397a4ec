// From time to time a task sorts the rows that it has kept and drops those past the limit. Each partition
// that is full then has a cutoff, which turns away worse rows as they arrive.
#include "exec/window/rank_limit.h"

#include <algorithm>

#include "exec/combinators.h"
#include "exec/sort/cutoff.h"
#include "exec/sort/shortlist.h"
#include "vector/hash.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

std::vector<Vector> gather_each(std::span<const Vector> columns, Rows rows) {
  std::vector<Vector> gathered;
  gathered.reserve(columns.size());
  for (const Vector& column : columns) gathered.push_back(gather(column, rows));
  return gathered;
}

// The keys of one row from each full partition, found by the hash of the partition's.
class Cutoffs {
 public:
  Cutoffs(std::vector<Vector> keys, size_t partition_keys, MemoryPool& pool)
      : keys_(std::move(keys)),
        partition_keys_(partition_keys),
        mask_(std::bit_ceil(4 * keys_[0].size()) - 1),
        slots_(Buffer::zeroed((mask_ + 1) * sizeof(uint64_t), &pool)) {
    const Buffer hashes = hash_partitions(keys_);
    for (size_t row = 0; row < keys_[0].size(); ++row) {
      const uint64_t hash = hashes.as<uint64_t>()[row];
      find_slot(hash) = (hash & kTagMask) | (row + 1);
    }
  }

  // The ascending rows that do not sort after their partition's cutoff.
  [[nodiscard]] Selection admit(std::span<const Vector> keys, std::span<const SortOrder> orders) const {
    const size_t count = keys[0].size();
    const Buffer hashes = hash_partitions(keys);
    const Selection matches(count);
    const Buffer buffer = Buffer::allocate(count);
    auto* rejected = buffer.as<uint8_t>();
    for (const uint64_t hash : std::span(hashes.as<uint64_t>(), count)) {
      __builtin_prefetch(slots_.as<uint64_t>() + (hash & mask_));
    }
    for (size_t row = 0; row < count; ++row) {
      const auto entry = static_cast<uint32_t>(find_slot(hashes.as<uint64_t>()[row]));
      rejected[row] = entry != 0 ? 1 : 0;
      matches[row] = entry - rejected[row];
    }
    const std::vector<Vector> bounds = gather_each(keys_, matches);
    for (size_t i = 0; i < partition_keys_; ++i) keep_equal_rows(keys[i], bounds[i], rejected);
    for (const uint32_t row :
         rows_before(keys.subspan(partition_keys_), std::span(bounds).subspan(partition_keys_),
                     orders.subspan(partition_keys_), true)) {
      rejected[row] = 0;
    }
    return Selection::where(rejected, count, false);
  }

 private:
  // A slot holds the top of a hash, and a row + 1.
  static constexpr uint64_t kTagMask = ~uint64_t{UINT32_MAX};

  [[nodiscard]] Buffer hash_partitions(std::span<const Vector> keys) const {
    Buffer hashes = Buffer::zeroed(keys[0].size() * sizeof(uint64_t));
    for (size_t i = 0; i < partition_keys_; ++i) hash_rows(keys[i], hashes.as<uint64_t>(), i > 0);
    return hashes;
  }

  [[nodiscard]] uint64_t& find_slot(uint64_t hash) const {
    auto* slots = slots_.as<uint64_t>();
    size_t place = hash & mask_;
    while (slots[place] != 0 && ((slots[place] ^ hash) & kTagMask) != 0) place = (place + 1) & mask_;
    return slots[place];
  }

  std::vector<Vector> keys_;
  size_t partition_keys_;
  size_t mask_;
  Buffer slots_;
};

class RankLimiter {
 public:
  RankLimiter(const WindowInput& input, uint64_t limit)
      : input_(input),
        shortlist_(input.store(), input.context().spiller),
        evaluator_(input.store().make_evaluator()),
        partition_keys_(input.context().stage.as<Window>().partition_by.size()),
        limit_(limit),
        min_rows_to_prune_(4 * input.context().options.batch_rows),
        rows_to_prune_(min_rows_to_prune_) {}

  void add(const Batch& input) {
    Batch batch{evaluator_.evaluate(input), input.selected_rows(), std::nullopt, input.sequence};
    rows_seen_ += batch.rows;
    if (cutoffs_) batch.select(cutoffs_->admit(input_.keys().of(batch), input_.keys().orders));
    if (batch.selected_rows() == 0) return;
    batch.compact();
    if (shortlist_.rows() + batch.rows < rows_to_prune_) return shortlist_.add(std::move(batch));
    prune(shortlist_.take_with(std::move(batch)));
  }

  [[nodiscard]] Shortlist& shortlist() { return shortlist_; }

 private:
  void prune(const Batch& all) {
    const std::vector<Vector> keys = input_.keys().of(all);
    std::vector<Break> breaks(all.rows);
    Selection rows = sort_rows(keys, input_.keys().orders, breaks.data(), partition_keys_);
    std::vector<uint32_t> cutoff_rows;
    size_t kept = 0;
    for (size_t i = 0, partition_start = 0, peer_start = 0; i < all.rows; ++i) {
      partition_start = breaks[i] == Break::kLeading ? i : partition_start;
      peer_start = breaks[i] != Break::kNone ? i : peer_start;
      if (i - partition_start + 1 == limit_) cutoff_rows.push_back(rows[i]);
      rows[kept] = rows[i];
      kept += peer_start - partition_start < limit_ ? 1 : 0;
    }
    rows.truncate(kept);

    // Pruning that drops little is tried again only much later, and its cutoffs are not worth looking up.
    const bool pays = kept < rows_seen_ / 2;
    rows_to_prune_ = std::max(min_rows_to_prune_, (pays ? 3 : 8) * kept);
    cutoffs_.reset();
    MemoryPool& pool = *input_.context().pool;
    if (pays && !cutoff_rows.empty()) {
      std::vector<Vector> bounds = gather_each(keys, cutoff_rows);
      for (Vector& bound : bounds) bound = detach(bound, &pool);
      cutoffs_.emplace(std::move(bounds), partition_keys_, pool);
    }
    shortlist_.add({gather_each(all.columns, rows), kept, std::nullopt, all.sequence});
  }

  const WindowInput& input_;
  Shortlist shortlist_;
  Evaluator evaluator_;
  size_t partition_keys_;
  uint64_t limit_;
  size_t min_rows_to_prune_;
  size_t rows_to_prune_;
  size_t rows_seen_ = 0;
  std::optional<Cutoffs> cutoffs_;
};

}  // namespace

StepPtr open_rank_limited_sink(const WindowInput& input, uint64_t limit) {
  const auto limiter = std::make_shared<RankLimiter>(input, limit);
  return consume(
      Input::kSelected, [limiter](const Batch& batch) { limiter->add(batch); },
      [limiter] { limiter->shortlist().hand_over(); },
      [limiter](StepMeter& meter) { limiter->shortlist().measure(meter); });
}

}  // namespace rabbet
