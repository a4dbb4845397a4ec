#include "exec/aggregate/grouper.h"

#include <algorithm>

#include "vector/reshape.h"

namespace rabbet {
namespace {

constexpr size_t kFirstCheckpoint = size_t{1} << 15;
// Past this, searching a table costs more cache misses than partitioning its rows.
constexpr size_t kMaxGroups = size_t{1} << 22;
constexpr size_t kFirstBypassRows = size_t{1} << 20;

}  // namespace

Grouper::Grouper(const GroupingSetup& setup, GroupTable& table, Exchange& exchange, Expected expected)
    : table_(table),
      exchange_(exchange),
      encoder_(setup.layout),
      code_map_(*setup.pool, setup.groupings),
      has_growing_states_(setup.layout.has_growing_states()),
      expected_(expected),
      checkpoint_(kFirstCheckpoint),
      bypass_length_(kFirstBypassRows) {
  if (setup.layout.key_count() == 0) table_.append(encoder_, {}, 1);
}

GroupIds Grouper::assign(std::span<const Vector> keys, size_t rows) {
  if (keys.empty()) {
    if (has_growing_states_ && table_.is_short_of_memory()) {
      table_.flush(exchange_);
      table_.append(encoder_, {}, 1);
    }
    return {Selection(Buffer::zeroed(rows * sizeof(uint32_t)), rows)};
  }
  make_room();
  rows_ += rows;
  std::optional<Runs> runs = find_runs(keys, rows);
  if (!runs) return {assign_rows(keys, rows)};
  return {assign_rows(gather(keys, runs->ends()), runs->ends().size()), std::move(runs)};
}

void Grouper::make_room() {
  const size_t groups = table_.size();
  if (bypassed_ || table_.is_short_of_memory()) return flush();
  if (groups < checkpoint_) return;

  const double found =
      1 - static_cast<double>(groups - recent_.first_group) / static_cast<double>(recent_.rows);
  if (groups < kMaxGroups && pays_to_grow(found)) {
    checkpoint_ = std::min(2 * checkpoint_, kMaxGroups);
    recent_ = {.first_group = groups};
    return;
  }
  flush();
  constexpr double kWorthLooking = 0.25;
  if (found < kWorthLooking) bypass_rows_ = std::exchange(bypass_length_, 2 * bypass_length_);
}

// Fresh memory costs more than the work done in it, so this compares the bytes that each way would take.
bool Grouper::pays_to_grow(double found) const {
  constexpr double kSlotBytes = 40;  // For each group, with the arrays that were outgrown.
  constexpr double kPackedShare = 0.5;
  // If keys were drawn evenly from some number of groups, a row would find its group with a chance of size /
  // number, and half as often in the older half. Rows that merely repeat a recent key say nothing of that
  // number, and a small table finds them as well.
  const double old =
      2 * static_cast<double>(recent_.old_rows) / static_cast<double>(recent_.sampled_rows + 1);
  const double chance = std::min(found, old / (old + 1 - found));
  const double mean_size = static_cast<double>(table_.size() + recent_.first_group) / 2;
  double groups = mean_size / std::max(chance, 1e-9);
  // Keys that come round in turn are never found at first, so the plan's estimate counts too, until it proves
  // too low.
  if (expected_.groups > static_cast<double>(table_.size())) groups = std::min(groups, expected_.groups);
  // An estimate that the rows so far have proved too low is of no use.
  const double rows_to_come =
      std::max(expected_.rows - static_cast<double>(rows_), static_cast<double>(rows_));
  const double misses_to_come =
      rows_to_come * static_cast<double>(lookups_) / static_cast<double>(rows_) * (1 - found);

  const auto row_bytes = static_cast<double>(table_.rows().stride);
  const double heap_bytes = static_cast<double>(table_.arena().allocated_bytes() - flushed_heap_bytes_) /
                            static_cast<double>(table_.size());
  const double new_groups = groups - mean_size;
  return new_groups * (2 * row_bytes + kSlotBytes + heap_bytes) <
         misses_to_come * (kPackedShare * row_bytes + heap_bytes);
}

void Grouper::flush() {
  table_.flush(exchange_);
  flushed_heap_bytes_ = table_.arena().allocated_bytes();
  code_map_.forget();
  is_mapping_ = false;
  bypassed_ = false;
  checkpoint_ = kFirstCheckpoint;
  recent_ = {};
}

std::optional<Runs> Grouper::find_runs(std::span<const Vector> keys, size_t rows) {
  constexpr size_t kFewestRows = 64;
  constexpr size_t kLongestPause = 16;
  // The rows of so few would often be neighbours by chance, and are cheap to look up anyway.
  constexpr size_t kFewGroups = 256;
  if (rows < kFewestRows || (table_.size() < kFewGroups && !table_.has_flushed())) return std::nullopt;
  if (batches_until_run_check_ > 0) {
    --batches_until_run_check_;
    return std::nullopt;
  }
  // The more a lookup costs, the shorter the runs that pay.
  const bool is_cheap = is_mapping_ || (table_.size() < kFirstCheckpoint && !table_.has_flushed());
  std::optional<Runs> runs = Runs::find(keys, rows, is_cheap ? 1.0 / 3 : 1.0 / 8);
  batches_until_run_check_ = runs ? 0 : run_check_pause_;
  run_check_pause_ = runs ? 0 : std::min(2 * run_check_pause_ + 1, kLongestPause);
  return runs;
}

Selection Grouper::assign_rows(std::span<const Vector> keys, size_t rows) {
  const size_t groups_before = table_.size();
  lookups_ += rows;
  if (bypass_rows_ > 0) {
    bypass_rows_ -= std::min(bypass_rows_, rows);
    bypassed_ = true;
    table_.append(encoder_, keys, rows);
    return Selection::sequence(rows, groups_before);
  }
  Selection ids(rows);
  const auto look_up_some = [&](Rows some, uint32_t* found) {
    look_up(gather(keys, some), some.size(), found);
  };
  is_mapping_ = code_map_.assign(keys, rows, ids.data(), look_up_some);
  if (!is_mapping_) look_up(keys, rows, ids.data());
  recent_.rows += rows;
  if (groups_before >= kFirstCheckpoint / 2) sample_ages(ids, groups_before);
  return ids;
}

void Grouper::sample_ages(Rows ids, size_t groups_before) {
  constexpr size_t kSampledRows = 512;
  const Rows sample = ids.last(std::min(ids.size(), kSampledRows));
  const auto middle = static_cast<uint32_t>(groups_before / 2);
  recent_.sampled_rows += sample.size();
  recent_.old_rows += std::ranges::count_if(sample, [=](uint32_t id) { return id < middle; });
}

void Grouper::look_up(std::span<const Vector> keys, size_t rows, uint32_t* ids) {
  table_.find_or_add(encoder_.encode(keys, rows), ids);
}

}  // namespace rabbet
