#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "exec/sort/parallel.h"
#include "exec/spill/kept_batches.h"
#include "expr/evaluator.h"
#include "plan/predicates.h"

namespace rabbet {

// The rows that a sort, top-N, window or join keeps: some expressions over its last input. Tasks add
// batches, and then they become whole columns in the order of their sequence numbers.
class RowStore {
 public:
  // `context` must outlive the store.
  explicit RowStore(const OperatorContext& context) : context_(context), kept_(context.spiller) {}

  // Before any task starts: asks for a column, and returns its position. Equal expressions share one.
  size_t keep(const ExprPtr& expr);

  // Gives the kept columns of an input batch.
  [[nodiscard]] Evaluator make_evaluator() const { return {exprs_, context_.stage.input_layouts.back()}; }
  // The same rows, holding on to nothing else and charged to the pool. A `meter` counts them as kept.
  [[nodiscard]] Batch detach_rows(Batch batch, StepMeter* meter) const;
  // One batch of the rows of all, with the sequence number of the first.
  [[nodiscard]] Batch concatenate_rows(std::span<const Batch> batches) const;

  // Takes a detached batch of the kept columns. Safe to call from any thread.
  void add(Batch batch) { kept_.add(std::move(batch)); }
  // A sink that adds all its input.
  StepPtr open_sink();

  [[nodiscard]] KeptBatches& kept() { return kept_; }
  [[nodiscard]] const KeptBatches& kept() const { return kept_; }
  // Once all are added: leaves the columns from this position on out of the assembly.
  void drop_columns_from(size_t position) { exprs_.resize(position); }

  Phases assemble();
  [[nodiscard]] size_t rows() const { return kept_.rows(); }
  // Once assembled.
  [[nodiscard]] const Vector& column(size_t position) const { return columns_[position]; }

 private:
  const OperatorContext& context_;
  std::vector<ExprPtr> exprs_;
  ExprMap<size_t> positions_;
  KeptBatches kept_;
  std::vector<Vector> columns_;
};

// Sort keys among the columns of a store.
struct StoredKeys {
  void add(RowStore& store, const ExprPtr& expr, SortOrder order) {
    positions.push_back(store.keep(expr));
    orders.push_back(order);
  }

  template <typename ColumnAt>
  [[nodiscard]] std::vector<Vector> pick(const ColumnAt& column_at) const {
    std::vector<Vector> keys;
    keys.reserve(positions.size());
    for (const size_t position : positions) keys.push_back(column_at(position));
    return keys;
  }
  [[nodiscard]] std::vector<Vector> of(const Batch& batch) const {
    return pick([&](size_t position) { return batch.columns[position]; });
  }
  [[nodiscard]] std::vector<Vector> of(const RowStore& store) const {
    return pick([&](size_t position) { return store.column(position); });
  }

  std::vector<size_t> positions;
  std::vector<SortOrder> orders;
};

// Hands consecutive runs of rows to the tasks of a source.
class RowDealer {
 public:
  // Returns how many tasks could find work.
  size_t start(size_t rows, const ExecutionOptions& options);

  // A source whose batches are `columns_of(begin, end)`. The rows that it asks for ascend.
  StepPtr open(std::function<std::vector<Vector>(size_t begin, size_t end)> columns_of);

 private:
  Morsels morsels_;
  size_t batch_rows_ = 0;
  std::atomic<size_t> next_morsel_ = 0;
};

}  // namespace rabbet
