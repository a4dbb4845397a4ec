#include "exec/sort/row_store.h"

#include <algorithm>

#include "exec/combinators.h"
#include "expr/inspect.h"
#include "observe/step_meter.h"
#include "vector/reshape.h"

namespace rabbet {

size_t RowStore::keep(const ExprPtr& expr) {
  const auto [entry, is_new] = positions_.try_emplace(expr, exprs_.size());
  if (!is_new && !is_volatile(*expr)) return entry->second;
  exprs_.push_back(expr);
  return exprs_.size() - 1;
}

Batch RowStore::detach_rows(Batch batch, StepMeter* meter) const {
  batch.compact();
  for (Vector& column : batch.columns) column = detach(column, context_.pool.get());
  if (meter != nullptr) meter->held.keep(batch);
  return batch;
}

Batch RowStore::concatenate_rows(std::span<const Batch> batches) const {
  Batch all{.sequence = batches.front().sequence};
  for (const Batch& batch : batches) all.rows += batch.rows;
  std::vector<Vector> pieces(batches.size());
  for (size_t i = 0; i < exprs_.size(); ++i) {
    std::ranges::transform(batches, pieces.begin(), [&](const Batch& batch) { return batch.columns[i]; });
    all.columns.push_back(concatenate(exprs_[i]->type, pieces, context_.pool.get()));
  }
  return all;
}

StepPtr RowStore::open_sink() {
  return collect([this, evaluator = std::make_shared<Evaluator>(make_evaluator())](const Batch& batch,
                                                                                   StepMeter* meter) {
    Batch rows{evaluator->evaluate(batch), batch.selected_rows(), std::nullopt, batch.sequence};
    const std::optional<Batch> copy = kept_.add_copy(std::move(rows));
    if (meter != nullptr) copy ? meter->held.keep(*copy) : meter->held.let_go();
  });
}

Phases RowStore::assemble() {
  if (rows() >= UINT32_MAX) {
    throw Error(ErrorKind::kNotSupported,
                "a sort, window or join cannot hold over 4,294,967,294 rows in memory");
  }
  std::vector<Batch> batches = kept_.take_all();
  for (Batch& batch : batches) batch.columns.resize(exprs_.size());
  columns_.resize(exprs_.size());
  for (size_t i = 0; i < exprs_.size(); ++i) {
    std::vector<Vector> pieces;
    pieces.reserve(batches.size());
    for (Batch& batch : batches) pieces.push_back(std::move(batch.columns[i]));
    co_yield concatenate_in_parallel(context_, exprs_[i]->type, std::move(pieces), columns_[i]);
  }
}

size_t RowDealer::start(size_t rows, const ExecutionOptions& options) {
  // Short enough that an ordered result need not wait long for its next rows.
  constexpr size_t kBatchesPerMorsel = 4;
  batch_rows_ = options.batch_rows;
  morsels_ = {rows, kBatchesPerMorsel * batch_rows_};
  return morsels_.count();
}

StepPtr RowDealer::open(std::function<std::vector<Vector>(size_t begin, size_t end)> columns_of) {
  return generate([this, columns_of = std::move(columns_of), next = size_t{0},
                   end = size_t{0}]() mutable -> std::optional<Batch> {
    if (next >= end) {
      next = next_morsel_.fetch_add(1) * morsels_.morsel_rows;
      end = std::min(morsels_.rows, next + morsels_.morsel_rows);
      if (next >= end) return std::nullopt;
    }
    const size_t begin = std::exchange(next, std::min(end, next + batch_rows_));
    return Batch{columns_of(begin, next), next - begin, std::nullopt, morsels_.index_of(begin)};
  });
}

}  // namespace rabbet
