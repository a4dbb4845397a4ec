// LIMIT and OFFSET count rows in their source's order, and stop the pipelines below once they have enough.
// With a total they go on counting, and tell the scans below that no more rows will be kept.
//
// A limit is usually a sink, so that any number of tasks can look for its rows. One that would have to keep
// very many is instead a stream, in pipelines that run one after another with one task each.
#include <algorithm>

#include "catalog/scan_feedback.h"
#include "exec/basic/shared_rows.h"
#include "exec/columns.h"
#include "exec/combinators.h"
#include "exec/operators.h"
#include "exec/run.h"
#include "exec/sequenced_sink.h"
#include "observe/step_meter.h"

namespace rabbet {
namespace {

// One thread at a time may count; any may ask whether more is wanted.
class RowCounter {
 public:
  RowCounter(const Limit& limit, Run& run)
      : to_skip_(limit.offset),
        to_keep_(limit.count.value_or(UINT64_MAX)),
        tally_(limit.total ? run.tally(limit.total->tally) : nullptr) {
    add_to_tally(0);
  }

  [[nodiscard]] bool wants_more() const { return tally_ || to_keep_ > 0; }
  [[nodiscard]] const Tally& tally() const { return *tally_; }

  // The part of the next batch that is within the limit.
  Batch count(const Batch& batch) {
    const uint64_t skipped = std::min<uint64_t>(to_skip_, batch.rows);
    const uint64_t kept = std::min<uint64_t>(to_keep_, batch.rows - skipped);
    to_skip_ -= skipped;
    to_keep_ -= kept;
    add_to_tally(batch.rows);
    return batch.slice(skipped, kept);
  }

 private:
  void add_to_tally(uint64_t rows) {
    if (!tally_) return;
    tally_->add(rows);
    if (to_keep_ == 0) tally_->close_page();
  }

  uint64_t to_skip_;
  std::atomic<uint64_t> to_keep_;
  std::shared_ptr<Tally> tally_;
};

// The input's columns, and then the total if the limit gives one.
Layout kept_columns(const Stage& stage) {
  Layout columns = stage.input_layouts[0];
  const std::optional<Total>& total = stage.as<Limit>().total;
  if (total && total->column) columns.push_back(*total->column);
  return columns;
}

class LimitSink final : public SequencedSink, public RowReader {
 public:
  explicit LimitSink(const OperatorContext& context)
      : SequencedSink(context.options, *context.pool),
        RowReader(positions_of(context.stage.output, kept_columns(context.stage))),
        pool_(context.pool),
        limit_(context.stage.as<Limit>()),
        counter_(limit_, context.run),
        kept_(context.spiller) {
    if (!gives_total()) kept_.allow_spilling();
  }

 private:
  [[nodiscard]] bool gives_total() const { return limit_.total && limit_.total->column; }
  [[nodiscard]] bool wants_more() const override { return counter_.wants_more(); }

  void on_progress() override {
    const std::scoped_lock lock(mutex_);
    while (const std::optional<Batch> batch = take()) {
      if (Batch kept = counter_.count(*batch); kept.rows > 0) kept_.add_copy(std::move(kept));
    }
  }

  std::optional<Work> next_work() override {
    rows_ = std::make_shared<SharedRows>(kept_, pool_);
    return std::nullopt;
  }

  void report(StepMeter& meter) const override {
    for (const Batch& batch : rows_->batches) meter.held.keep(batch);
  }

  std::shared_ptr<const SharedRows> rows() override {
    if (gives_total()) {
      for (Batch& batch : rows_->batches) batch.columns.push_back(counter_.tally().as_column(batch.rows));
    }
    return rows_;
  }

  std::shared_ptr<MemoryPool> pool_;
  const Limit& limit_;
  std::mutex mutex_;
  RowCounter counter_;
  KeptBatches kept_;
  std::shared_ptr<SharedRows> rows_;
};

class LimitStream final : public Stream {
 public:
  LimitStream(const Stage& stage, Run& run)
      : counter_(stage.as<Limit>(), run), output_(positions_of(stage.output, stage.input_layouts[0])) {}

  StepPtr open_stream(size_t /*input*/) override {
    return transform_while([this] { return counter_.wants_more(); },
                           [this](const Batch& batch) { return counter_.count(batch.pick(output_)); });
  }

 private:
  RowCounter counter_;
  std::vector<size_t> output_;
};

}  // namespace

OperatorPtr make_limit(const OperatorContext& context) {
  if (is_streamed(context.stage.as<Limit>()))
    return std::make_unique<LimitStream>(context.stage, context.run);
  return std::make_unique<LimitSink>(context);
}

}  // namespace rabbet
