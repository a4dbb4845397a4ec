#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "exec/operator.h"
#include "exec/spill/kept_batches.h"
#include "observe/holdings.h"

namespace rabbet {

// Rows that are kept to be read later, perhaps several times. The batches have no selections.
class SharedRows {
 public:
  SharedRows() = default;
  // Once nothing more is added to `kept`.
  SharedRows(KeptBatches& kept, std::shared_ptr<MemoryPool> stage_pool);

  [[nodiscard]] size_t size() const { return batches.size() + spilled.size(); }
  [[nodiscard]] Batch at(size_t index) const {
    return spilled.empty() ? batches[index] : spilled[index].load(*pool);
  }

  std::vector<Batch> batches;
  std::vector<Hold> holds;  // Only in a measured run.
  // In place of the batches, if they did not fit.
  SpilledRows spilled;
  std::shared_ptr<MemoryPool> pool;
};

// A sink that keeps some of its input's columns, in their source's order.
class RowCollector : public Sink {
 public:
  RowCollector(std::vector<size_t> columns, const OperatorContext& context)
      : columns_(std::move(columns)), context_(context), kept_(context.spiller) {
    kept_.allow_spilling();
  }

  StepPtr open_sink() override;
  // Once all input is in.
  std::shared_ptr<SharedRows> take_rows();

 private:
  std::vector<size_t> columns_;
  OperatorContext context_;
  KeptBatches kept_;
  std::mutex mutex_;
  std::vector<Hold> holds_;
};

// A source that deals out some columns of kept rows.
class RowReader : public Source {
 public:
  explicit RowReader(std::vector<size_t> columns) : columns_(std::move(columns)) {}

  size_t start() override;
  StepPtr open_source() override;

 protected:
  // Called once, when the pipeline starts.
  virtual std::shared_ptr<const SharedRows> rows() = 0;

 private:
  std::vector<size_t> columns_;
  std::shared_ptr<const SharedRows> rows_;
  std::atomic<size_t> next_ = 0;
};

}  // namespace rabbet
