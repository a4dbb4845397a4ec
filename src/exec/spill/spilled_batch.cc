#include "exec/spill/spilled_batch.h"

#include <algorithm>

#include "exec/spill/batch_bytes.h"
#include "format/write/value_sizes.h"
#include "vector/reshape.h"

namespace rabbet {

Batch SpilledBatch::load(MemoryPool& pool) const { return batch_from_bytes(block.read(pool), *types, pool); }

ColumnTypes column_types(const Batch& batch) {
  std::vector<Type> types;
  types.reserve(batch.columns.size());
  for (const Vector& column : batch.columns) types.push_back(column.type());
  return std::make_shared<const std::vector<Type>>(std::move(types));
}

void spill_batch(Batch batch, const ColumnTypes& types, Spiller& spiller, SpilledRows& out) {
  for (Vector& column : batch.columns) {
    // This leaves out the elements that no list has.
    column = column.type().is_nested() ? detach(flatten(column)) : flatten(column);
  }
  const size_t weight = flat_bytes(batch) + batch.rows * kWorkingBytesPerRow;
  if (weight <= spiller.block_bytes() || batch.rows == 1) {
    out.push_back({spiller.write(batch_to_bytes(batch)), types, batch.rows, batch.sequence, weight});
    return;
  }
  const size_t rows = ceil_div(batch.rows, ceil_div(weight, spiller.block_bytes()));
  for (size_t begin = 0; begin < batch.rows; begin += rows) {
    spill_batch(batch.slice(begin, std::min(rows, batch.rows - begin)), types, spiller, out);
  }
}

size_t weight_of(std::span<const SpilledBatch> batches) {
  size_t weight = 0;
  for (const SpilledBatch& batch : batches) weight += batch.weight;
  return weight;
}

uint64_t rows_in(std::span<const SpilledBatch> batches) {
  uint64_t rows = 0;
  for (const SpilledBatch& batch : batches) rows += batch.rows;
  return rows;
}

std::vector<SpilledRows> cut_by_weight(SpilledRows batches, size_t max_weight) {
  std::vector<SpilledRows> stretches;
  size_t weight = 0;
  for (SpilledBatch& batch : batches) {
    if (stretches.empty() || weight + batch.weight > max_weight) {
      stretches.emplace_back();
      weight = 0;
    }
    weight += batch.weight;
    stretches.back().push_back(std::move(batch));
  }
  return stretches;
}

}  // namespace rabbet
