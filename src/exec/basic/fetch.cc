// Loads the columns that a scan left unread.
//
// After a limit or a top-N the rows are few and in any order, so the fetch is a sink, whose tasks then share
// the reading. After joins they stream by in the table's order, and each task reads for its own morsels.
#include <algorithm>

#include "catalog/scan_feedback.h"
#include "exec/basic/row_fetcher.h"
#include "exec/basic/shared_rows.h"
#include "exec/columns.h"
#include "exec/operators.h"
#include "exec/run.h"
#include "observe/step_meter.h"
#include "plan/column_set.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

// Where a fetch finds its columns, and where it puts them.
class FetchLayout {
 public:
  explicit FetchLayout(const Stage& stage) {
    const auto& node = stage.as<Fetch>();
    Layout available = stage.input_layouts.front();
    id_position_ = position_of(available, node.row_id);
    ColumnSet wanted;
    for (const Column& column : stage.output) wanted.add(column.id);
    Layout fetched;
    for (const ScanColumn& column : node.columns) {
      if (!wanted.contains(column.column.id)) continue;
      columns_.push_back(column);
      fetched.push_back(column.column);
      if (!node.deferral) available.push_back(column.column);
    }
    if (!node.deferral) added_types_ = types_of(fetched);
    fetched_positions_ = positions_of(fetched, available);
    output_positions_ = positions_of(stage.output, available);
  }

  [[nodiscard]] const Vector& ids_of(const Batch& input) const { return input.columns[id_position_]; }

  [[nodiscard]] std::unique_ptr<RowFetcher> start(const OperatorContext& context,
                                                  std::span<const Batch> inputs, size_t tasks) const {
    std::vector<Vector> ids;
    for (const Batch& input : inputs) ids.push_back(ids_of(input));
    return std::make_unique<RowFetcher>(context, columns_, std::move(ids), tasks);
  }

  // For the input at `index` among those that `fetcher` was started with.
  [[nodiscard]] Batch complete(Batch input, const RowFetcher& fetcher, size_t index) const {
    for (const Type& type : added_types_) input.columns.push_back(Vector::nulls(type, input.rows));
    std::vector<Vector*> fetched;
    fetched.reserve(fetched_positions_.size());
    for (const size_t position : fetched_positions_) fetched.push_back(&input.columns[position]);
    fetcher.fill(index, fetched);
    return output_of(input);
  }

  [[nodiscard]] Batch output_of(const Batch& input) const { return input.pick(output_positions_); }

 private:
  size_t id_position_ = 0;
  std::vector<ScanColumn> columns_;
  std::vector<Type> added_types_;
  std::vector<size_t> fetched_positions_;
  std::vector<size_t> output_positions_;
};

class FetchSink final : public RowCollector, public Source {
 public:
  explicit FetchSink(const OperatorContext& context)
      : RowCollector(positions_of(context.stage.input_layouts[0], context.stage.input_layouts[0]), context),
        context_(context),
        layout_(context.stage) {
    forbid_spilling();
  }

  size_t start() override {
    inputs_ = take_rows();
    fetcher_ = layout_.start(context_, inputs_->batches, context_.options.tasks);
    return fetcher_->max_workers();
  }

  StepPtr open_source() override { return std::make_unique<TaskStep>(*this); }

 private:
  // The last task to finish reading gives all the rows.
  class TaskStep final : public Step {
   public:
    explicit TaskStep(FetchSink& fetch) : fetch_(fetch) { ++fetch_.reading_tasks_; }

    void measure(StepMeter& meter) override { meter_ = &meter; }

    Progress advance() override {
      if (!gives_rows_) {
        if (!worker_) worker_.emplace(*fetch_.fetcher_, meter_);
        Progress progress = worker_->advance();
        if (progress.status != Progress::Status::kFinished || --fetch_.reading_tasks_ > 0 ||
            fetch_.is_assembled_.exchange(true)) {
          return progress;
        }
        fetch_.fetcher_->assemble();
        gives_rows_ = true;
      }
      std::vector<Batch>& inputs = fetch_.inputs_->batches;
      if (next_ == inputs.size()) return Progress::finished();
      Batch output = fetch_.layout_.complete(std::move(inputs[next_]), *fetch_.fetcher_, next_);
      output.sequence = next_++;
      return Progress::give(std::move(output));
    }

   private:
    FetchSink& fetch_;
    StepMeter* meter_ = nullptr;
    std::optional<RowFetcher::Worker> worker_;
    bool gives_rows_ = false;
    size_t next_ = 0;
  };

  OperatorContext context_;
  FetchLayout layout_;
  std::shared_ptr<SharedRows> inputs_;
  std::unique_ptr<RowFetcher> fetcher_;
  std::atomic<size_t> reading_tasks_ = 0;
  std::atomic<bool> is_assembled_ = false;
};

// Holds the survivors of whole morsels, so that no dictionary is read twice, and then reads for them all.
class RefillStep final : public Step {
 public:
  RefillStep(const OperatorContext& context, const FetchLayout& layout, Deferral& deferral)
      : context_(context), layout_(layout), deferral_(deferral) {}

  void measure(StepMeter& meter) override { meter_ = &meter; }
  void reach(uint64_t sequence) override { reached_ = sequence; }
  void close() override { closed_ = true; }
  void push(Batch batch) override {
    deferral_.note_survivors(batch.rows);
    arrived_ = std::move(batch);
  }

  Progress advance() override {
    if (!fetcher_ && is_due()) {
      fetcher_ = layout_.start(context_, held_, 1);
      worker_.emplace(*fetcher_, meter_);
    }
    if (fetcher_) return give_held();
    if (arrived_) {
      const Batch batch = *std::exchange(arrived_, std::nullopt);
      if (is_complete(batch)) return Progress::give(layout_.output_of(batch));
      if (held_.empty() || batch.sequence != held_.back().sequence) ++held_morsels_;
      held_.push_back(detach(batch, context_.pool.get()));
      if (meter_ != nullptr) meter_->held.keep(held_.back());
      held_rows_ += batch.rows;
      return Progress::yield();
    }
    return closed_ ? Progress::finished() : Progress::needs_input();
  }

 private:
  // As many as Snappy likes to have dictionaries from.
  static constexpr size_t kMaxHeldMorsels = 3;
  static constexpr size_t kMaxHeldRows = 64 << 10;
  // What is fetched for the held rows takes about this share of a task's part of the free memory.
  static constexpr size_t kMemoryFraction = 8;
  static constexpr size_t kBytesPerValue = 64;

  // The scan read these rows' columns itself.
  [[nodiscard]] bool is_complete(const Batch& batch) const {
    return layout_.ids_of(batch).is_constant() && layout_.ids_of(batch).is_null(0);
  }

  [[nodiscard]] bool is_due() const {
    if (held_.empty()) return false;
    if (arrived_) {
      return is_complete(*arrived_) ||
             (held_morsels_ >= kMaxHeldMorsels && arrived_->sequence != held_.back().sequence);
    }
    const size_t bytes = held_rows_ * held_.front().columns.size() * kBytesPerValue;
    return closed_ || held_.front().sequence < reached_ || held_rows_ >= kMaxHeldRows ||
           bytes * kMemoryFraction * context_.options.tasks > context_.pool->free_bytes();
  }

  Progress give_held() {
    if (worker_) {
      Progress progress = worker_->advance();
      if (progress.status != Progress::Status::kFinished) return progress;
      worker_.reset();
      fetcher_->assemble();
    }
    Batch output = layout_.complete(std::move(held_[given_]), *fetcher_, given_);
    if (++given_ == held_.size()) {
      fetcher_.reset();
      held_.clear();
      if (meter_ != nullptr) meter_->held.let_go();
      given_ = held_rows_ = held_morsels_ = 0;
    }
    return Progress::give(std::move(output));
  }

  const OperatorContext& context_;
  const FetchLayout& layout_;
  Deferral& deferral_;
  StepMeter* meter_ = nullptr;
  std::optional<Batch> arrived_;
  std::vector<Batch> held_;
  size_t held_rows_ = 0;
  size_t held_morsels_ = 0;
  uint64_t reached_ = 0;
  bool closed_ = false;
  std::unique_ptr<RowFetcher> fetcher_;  // While the held rows are read and given.
  std::optional<RowFetcher::Worker> worker_;
  size_t given_ = 0;
};

class FetchStream final : public Stream {
 public:
  FetchStream(const OperatorContext& context, RuntimeFilterId deferral)
      : context_(context), layout_(context.stage), deferral_(context.run.deferral(deferral)) {}

  StepPtr open_stream(size_t /*input*/) override {
    return std::make_unique<RefillStep>(context_, layout_, *deferral_);
  }

 private:
  OperatorContext context_;
  FetchLayout layout_;
  std::shared_ptr<Deferral> deferral_;
};

}  // namespace

OperatorPtr make_fetch(const OperatorContext& context) {
  const std::optional<RuntimeFilterId>& deferral = context.stage.as<Fetch>().deferral;
  if (deferral) return std::make_unique<FetchStream>(context, *deferral);
  return std::make_unique<FetchSink>(context);
}

}  // namespace rabbet
