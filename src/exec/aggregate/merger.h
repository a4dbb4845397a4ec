#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "exec/aggregate/count_sieve.h"
#include "exec/aggregate/grouping_setup.h"

namespace rabbet {

// Rows whose keys no other share has.
struct MergeShare {
  Partition pages;
  KeepAlive heap;  // What the pages in memory point at.
  int used_bits = 0;
  uint64_t sequence = 0;
  bool is_merged = false;  // No two rows have the same key.
};

// One task's second phase: merges the shares that it claims, and gives their groups. A share with more groups
// than its memory holds is partitioned again, by the next bits of the hash.
class Merger final : public Step {
 public:
  using Claim = std::function<std::optional<MergeShare>()>;

  // It may leave out groups below the `floor`, if there is one. That and the setup outlive it.
  Merger(const GroupingSetup& setup, Claim claim, CountFloor* floor = nullptr)
      : setup_(setup),
        claim_(std::move(claim)),
        floor_(floor),
        table_(setup.layout, setup.spiller, setup.task_share, 1),
        sieve_(setup.layout, *setup.pool) {}

  Progress advance() override;
  void measure(StepMeter& meter) override { table_.measure(meter); }

 private:
  bool begin_share();
  void merge_next_page();
  void end_share();
  Batch finalize(const RowSpan& rows) const;

  const GroupingSetup& setup_;
  Claim claim_;
  CountFloor* floor_;
  GroupTable table_;
  CountSieve sieve_;
  bool is_sifting_ = false;
  std::vector<MergeShare> deferred_;  // The parts of a share that was too large.
  MergeShare share_;
  size_t next_page_ = 0;
  std::unique_ptr<Exchange> overflow_;
  RowSpan unsent_;
  KeepAlive heap_;  // Of `unsent_`.
};

}  // namespace rabbet
