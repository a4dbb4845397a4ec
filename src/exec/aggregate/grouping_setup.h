#pragma once

#include <span>
#include <vector>

#include "exec/aggregate/group_table.h"
#include "exec/operator.h"

namespace rabbet {

// What the tasks of both phases of a grouping share and none changes.
struct GroupingSetup {
  GroupingSetup(const OperatorContext& context, size_t grouping_count, RowLayout row_layout,
                std::vector<size_t> output_positions);

  [[nodiscard]] std::unique_ptr<GroupTable> make_table() const {
    return std::make_unique<GroupTable>(layout, spiller, task_share, groupings);
  }
  // The first exchange, or one that divides a partition, whose rows agree in the top `used_bits` of their
  // hashes. Those may be 0, for the only partition of the first.
  [[nodiscard]] std::unique_ptr<Exchange> make_exchange(std::optional<int> used_bits) const;
  // A table can spill only between two batches, so one with very long values must be taken in parts.
  [[nodiscard]] bool is_too_large(std::span<const Vector> values) const;

  const ExecutionOptions& options;
  std::shared_ptr<MemoryPool> pool;
  Spiller& spiller;
  RowLayout layout;
  size_t groupings;            // So many share the memory of the stage.
  size_t task_share;           // Of the limit, by which tables and exchanges are sized.
  std::vector<size_t> output;  // Positions among the keys and then the calls.
};

}  // namespace rabbet
