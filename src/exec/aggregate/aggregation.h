// Hash aggregation runs in two phases. First each task folds its rows into groups of its own (accumulator.h).
// Then groups with equal keys are merged and finalised (merger.h): all at once if they are few, and otherwise
// a partition at a time, through an exchange that spills when memory is short.
#pragma once

#include <vector>

#include "exec/operator.h"
#include "exec/rows/exchange.h"

namespace rabbet {

// What the tasks of both phases share and none changes.
struct AggregationSetup {
  explicit AggregationSetup(const OperatorContext& context);

  // The first exchange, or one that divides a partition, whose rows agree in the top `used_bits` of their
  // hashes. Those may be 0, for the only partition of the first.
  [[nodiscard]] std::unique_ptr<Exchange> make_exchange(std::optional<int> used_bits) const;

  const Stage& stage;
  const Aggregate& node;
  const ExecutionOptions& options;
  std::shared_ptr<MemoryPool> pool;
  Spiller& spiller;
  RowLayout layout;
  size_t task_share;           // Of the limit, by which tables and exchanges are sized.
  std::vector<size_t> output;  // Positions among the keys and then the calls.
};

}  // namespace rabbet
