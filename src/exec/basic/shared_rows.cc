// Kept rows, and the two operators of a subplan with several readers.
#include "exec/basic/shared_rows.h"

#include "base/bits.h"
#include "exec/columns.h"
#include "exec/combinators.h"
#include "exec/operators.h"
#include "exec/run.h"
#include "observe/step_meter.h"

namespace rabbet {
namespace {

class WithSink final : public RowCollector {
 public:
  explicit WithSink(const OperatorContext& context)
      : RowCollector(positions_of(context.stage.as<With>().columns, context.stage.input_layouts[0]), context),
        id_(context.stage.as<With>().id),
        run_(context.run) {}

  std::optional<Work> next_work() override {
    run_.share(id_, take_rows());
    return std::nullopt;
  }

 private:
  SharedId id_;
  Run& run_;
};

class SharedReadSource final : public RowReader {
 public:
  explicit SharedReadSource(const OperatorContext& context)
      : RowReader(shared_positions(context.stage)),
        id_(context.stage.as<SharedRead>().id),
        run_(context.run) {}

 private:
  static std::vector<size_t> shared_positions(const Stage& stage) {
    const auto& read = stage.as<SharedRead>();
    std::vector<size_t> positions = positions_of(stage.output, read.columns);
    for (size_t& position : positions) position = read.positions[position];
    return positions;
  }

  std::shared_ptr<const SharedRows> rows() override { return run_.shared_rows(id_); }

  SharedId id_;
  Run& run_;
};

}  // namespace

SharedRows::SharedRows(KeptBatches& kept, std::shared_ptr<MemoryPool> stage_pool)
    : batches(kept.has_spilled() ? std::vector<Batch>() : kept.take_all()),
      spilled(kept.take_spilled()),
      pool(std::move(stage_pool)) {}

StepPtr RowCollector::open_sink() {
  return collect([this](const Batch& batch, StepMeter* meter) {
    const std::optional<Batch> copy = kept_.add_copy(batch.pick(columns_));
    if (meter == nullptr) return;
    const std::scoped_lock lock(mutex_);
    copy ? holds_.push_back(meter->held.hold(*copy)) : holds_.clear();
  });
}

std::shared_ptr<SharedRows> RowCollector::take_rows() {
  auto rows = std::make_shared<SharedRows>(kept_, context_.pool);
  if (!kept_.has_spilled()) rows->holds = std::move(holds_);
  return rows;
}

size_t RowReader::start() {
  constexpr size_t kBatchesPerTask = 4;  // Fewer are not worth a task's own tables and buffers.
  rows_ = rows();
  return ceil_div(rows_->size(), kBatchesPerTask);
}

StepPtr RowReader::open_source() {
  return generate([this]() -> std::optional<Batch> {
    const size_t index = next_++;
    if (index >= rows_->size()) return std::nullopt;
    Batch batch = rows_->at(index).pick(columns_);
    batch.sequence = index;
    return batch;
  });
}

OperatorPtr make_with(const OperatorContext& context) { return std::make_unique<WithSink>(context); }

OperatorPtr make_shared_read(const OperatorContext& context) {
  return std::make_unique<SharedReadSource>(context);
}

}  // namespace rabbet
