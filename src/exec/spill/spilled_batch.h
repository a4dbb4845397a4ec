// Batches on disk. An operator whose rows do not fit writes them out as they come (kept_batches.h), divides
// them into parts that do fit (division.h), and then does to each part what it would have done to the whole.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "exec/spill/spiller.h"
#include "vector/batch.h"

namespace rabbet {

// What an operator needs for each row beside the row itself: sort keys, or a join's index.
inline constexpr size_t kWorkingBytesPerRow = 40;

using ColumnTypes = std::shared_ptr<const std::vector<Type>>;

struct SpilledBatch {
  SpilledBlock block;
  ColumnTypes types;
  size_t rows = 0;
  uint64_t sequence = 0;
  size_t weight = 0;  // The memory that it takes to load it and work on it.

  [[nodiscard]] Batch load(MemoryPool& pool) const;
};

using SpilledRows = std::vector<SpilledBatch>;

ColumnTypes column_types(const Batch& batch);

// Writes `batch`, which has those types and no selection, to the end of `out`: in pieces if its values are
// long.
void spill_batch(Batch batch, const ColumnTypes& types, Spiller& spiller, SpilledRows& out);

size_t weight_of(std::span<const SpilledBatch> batches);
uint64_t rows_in(std::span<const SpilledBatch> batches);

// Consecutive batches, as many as weigh at most `max_weight`, and at least one.
std::vector<SpilledRows> cut_by_weight(SpilledRows batches, size_t max_weight);

}  // namespace rabbet
