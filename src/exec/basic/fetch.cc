// Loads the columns that a scan left unread.
//
// After a limit or a top-N the rows are few and in any order, so the fetch is a sink, whose tasks then share
// the reading. If the values would not all fit, the rows are cut into rounds, each of which one task reads
// for.
#include <algorithm>

#include "exec/basic/fetch_layout.h"
#include "exec/basic/shared_rows.h"
#include "exec/columns.h"
#include "exec/operators.h"

namespace rabbet {
namespace {

std::vector<std::vector<Batch>> cut_into_rounds(std::span<const Batch> batches, size_t round_rows) {
  std::vector<std::vector<Batch>> rounds;
  size_t room = 0;
  for (const Batch& batch : batches) {
    for (size_t begin = 0; begin < batch.rows;) {
      if (room == 0) {
        rounds.emplace_back();
        room = round_rows;
      }
      const size_t rows = std::min(room, batch.rows - begin);
      rounds.back().push_back(batch.slice(begin, rows));
      begin += rows;
      room -= rows;
    }
  }
  return rounds;
}

class FetchSink final : public RowCollector, public Source {
 public:
  explicit FetchSink(const OperatorContext& context)
      : RowCollector(positions_of(context.stage.input_layouts[0], context.stage.input_layouts[0]), context),
        context_(context),
        layout_(context_) {
    forbid_spilling();
  }

  size_t start() override {
    inputs_ = take_rows();
    plan_rounds();
    if (!rounds_.empty()) return rounds_.size();
    fetcher_ = layout_.start(inputs_->batches, context_.options.tasks);
    return fetcher_->max_workers();
  }

  StepPtr open_source() override {
    if (!rounds_.empty()) return std::make_unique<RoundStep>(*this);
    return std::make_unique<TaskStep>(*this);
  }

 private:
  void plan_rounds() {
    // A page of results is not worth the estimate.
    constexpr size_t kFewRows = 100;
    size_t rows = 0;
    for (const Batch& batch : inputs_->batches) rows += batch.rows;
    if (rows <= kFewRows && !context_.options.force_spilling) return;
    const size_t row_bytes = layout_.bytes_per_row();
    if (!context_.spiller.is_short(rows * row_bytes)) return;
    const size_t round_bytes = context_.spiller.part_bytes(rows * row_bytes);
    rounds_ = cut_into_rounds(inputs_->batches, ceil_div(round_bytes, row_bytes));
  }

  class RoundStep final : public Step {
   public:
    explicit RoundStep(FetchSink& fetch) : fetch_(fetch) {}

    void measure(StepMeter& meter) override { meter_ = &meter; }

    Progress advance() override {
      if (!reading_ || reading_->is_done()) {
        round_ = fetch_.next_round_++;
        if (round_ >= fetch_.rounds_.size()) return Progress::finished();
        reading_.emplace(fetch_.layout_, std::move(fetch_.rounds_[round_]), meter_);
      }
      Progress progress = reading_->advance();
      progress.batch.sequence = round_;
      return progress;
    }

   private:
    FetchSink& fetch_;
    StepMeter* meter_ = nullptr;
    size_t round_ = 0;
    std::optional<OwnFetch> reading_;
  };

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
  std::vector<std::vector<Batch>> rounds_;
  std::atomic<size_t> next_round_ = 0;
  // Without rounds.
  std::unique_ptr<RowFetcher> fetcher_;
  std::atomic<size_t> reading_tasks_ = 0;
  std::atomic<bool> is_assembled_ = false;
};

}  // namespace

OperatorPtr make_fetch(const OperatorContext& context) {
  const std::optional<RuntimeFilterId>& deferral = context.stage.as<Fetch>().deferral;
  if (deferral) return make_fetch_stream(context, *deferral);
  return std::make_unique<FetchSink>(context);
}

}  // namespace rabbet
