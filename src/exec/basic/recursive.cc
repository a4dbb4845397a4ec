// A recursive CTE is a sink for its first rows, and then a source that runs a job for each round. It starts a
// round only when the rows before have been taken, so a LIMIT above can end a recursion that would not end by
// itself.
#include <algorithm>

#include "exec/basic/shared_rows.h"
#include "exec/columns.h"
#include "exec/job.h"
#include "exec/operators.h"
#include "exec/rows/key_table.h"
#include "observe/step_meter.h"

namespace rabbet {
namespace {

// The rows that a recursive UNION has given.
class SeenRows {
 public:
  SeenRows(const Layout& columns, MemoryPool& pool)
      : layout_(types_of(columns)), table_(layout_, pool), strings_(&pool) {}

  void measure(StepMeter& meter) { table_.measure(meter); }

  void keep_only_new(Batch& batch) {
    const size_t before = table_.size();
    const Selection ids(batch.rows);
    table_.find_or_add(encoder_.encode(batch.columns, batch.rows), ids.data());
    layout_.move_strings(table_.rows().part(before, table_.size() - before), strings_);
    Selection fresh(table_.size() - before);
    for (size_t row = 0, count = 0; row < batch.rows; ++row) {
      if (ids[row] == before + count) fresh[count++] = row;
    }
    batch.select(std::move(fresh));
    batch.compact();
  }

 private:
  RowLayout layout_;
  KeyEncoder encoder_{layout_};
  KeyTable table_;
  Arena strings_;
};

class Rounds final : public Step {
 public:
  Rounds(const OperatorContext& context, std::shared_ptr<SharedRows> first_rows)
      : context_(context),
        node_(context.stage.as<Recursive>()),
        plan_(context.run.environment().plan),
        fragment_(
            std::ranges::find(plan_.rounds, context.stage.id, [](const auto& round) { return round.first; })
                ->second),
        output_(positions_of(context.stage.output, node_.columns)) {
    if (node_.distinct) seen_.emplace(node_.columns, *context.pool);
    accept(std::move(first_rows));
  }

  ~Rounds() override {
    if (job_) job_->stop();
  }

  void measure(StepMeter& meter) override {
    if (seen_) seen_->measure(meter);
  }

  Progress advance() override {
    if (job_) end_round();
    if (rows_->size() == 0) return Progress::finished();
    if (next_ == rows_->size()) return Progress::blocked(start_round());
    Batch batch = rows_->at(next_++).pick(output_);
    batch.sequence = sequence_++;
    return Progress::give(std::move(batch));
  }

 private:
  void accept(std::shared_ptr<SharedRows> rows) {
    if (seen_) keep_only_new(*rows);
    rows_ = std::move(rows);
    next_ = 0;
  }

  void keep_only_new(SharedRows& rows) {
    for (Batch& batch : rows.batches) seen_->keep_only_new(batch);
    std::erase_if(rows.batches, [](const Batch& batch) { return batch.rows == 0; });
    for (const SpilledBatch& spilled : std::exchange(rows.spilled, {})) {
      Batch batch = spilled.load(*context_.pool);
      seen_->keep_only_new(batch);
      if (batch.rows > 0) spill_batch(std::move(batch), spilled.types, context_.spiller, rows.spilled);
    }
  }

  EventPtr start_round() {
    auto ended = std::make_shared<Event>();
    collector_.emplace(positions_of(node_.sources[1], plan_.stages[fragment_.result].output), context_);
    job_ = std::make_shared<Job>(context_.run.environment(), fragment_, &context_.run, *collector_,
                                 [ended] { ended->fire(); });
    job_->run().share(node_.id, rows_);
    job_->start();
    return ended;
  }

  void end_round() {
    const std::shared_ptr<Job> job = std::move(job_);
    if (const std::exception_ptr error = job->stop()) std::rethrow_exception(error);
    accept(collector_->take_rows());
  }

  const OperatorContext& context_;
  const Recursive& node_;
  const PhysicalPlan& plan_;
  const Fragment& fragment_;
  std::vector<size_t> output_;
  std::optional<SeenRows> seen_;
  std::shared_ptr<const SharedRows> rows_;
  size_t next_ = 0;
  uint64_t sequence_ = 0;
  std::optional<RowCollector> collector_;
  std::shared_ptr<Job> job_;
};

class RecursiveOperator final : public RowCollector, public Source {
 public:
  explicit RecursiveOperator(const OperatorContext& context)
      : RowCollector(positions_of(context.stage.as<Recursive>().sources[0], context.stage.input_layouts[0]),
                     context),
        context_(context) {}

  size_t start() override { return 1; }
  StepPtr open_source() override { return std::make_unique<Rounds>(context_, take_rows()); }

 private:
  OperatorContext context_;
};

}  // namespace

OperatorPtr make_recursive(const OperatorContext& context) {
  return std::make_unique<RecursiveOperator>(context);
}

}  // namespace rabbet
