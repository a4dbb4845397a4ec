// Loads the columns that a scan left unread.
//
// After a limit or a top-N the rows are few and in any order, so the fetch is a sink, whose tasks then share
// the reading. If the values would not all fit, or the rows themselves have spilled, they are cut into
// rounds, each of which one task reads for.
#include <algorithm>

#include "exec/basic/fetch_layout.h"
#include "exec/basic/shared_rows.h"
#include "exec/columns.h"
#include "exec/operators.h"

namespace rabbet {
namespace {

struct Extent {
  size_t rows = 0;
  size_t row_bytes = 0;  // The memory that it takes to fetch for each.
};

// Some rows of one input batch.
struct Piece {
  size_t batch = 0;
  size_t begin = 0;
  size_t rows = 0;
};
using Round = std::vector<Piece>;

std::vector<Extent> extents_of(const SharedRows& inputs, size_t fetched_bytes) {
  std::vector<Extent> extents;
  extents.reserve(inputs.size());
  for (const Batch& batch : inputs.batches) extents.push_back({batch.rows, fetched_bytes});
  for (const SpilledBatch& batch : inputs.spilled) {
    extents.push_back({batch.rows, fetched_bytes + batch.weight / batch.rows});
  }
  return extents;
}

std::vector<Round> cut_into_rounds(std::span<const Extent> batches, size_t round_bytes) {
  std::vector<Round> rounds;
  size_t room = 0;
  for (size_t index = 0; index < batches.size(); ++index) {
    const Extent& batch = batches[index];
    for (size_t begin = 0; begin < batch.rows;) {
      if (room == 0) {
        rounds.emplace_back();
        room = round_bytes;
      }
      const size_t rows = std::min(ceil_div(room, batch.row_bytes), batch.rows - begin);
      rounds.back().push_back({index, begin, rows});
      begin += rows;
      room -= std::min(room, rows * batch.row_bytes);
    }
  }
  return rounds;
}

class FetchSink final : public RowCollector, public Source {
 public:
  explicit FetchSink(const OperatorContext& context)
      : RowCollector(positions_of(context.stage.input_layouts[0], context.stage.input_layouts[0]), context),
        context_(context),
        layout_(context_) {}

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
    const bool has_spilled = !inputs_->spilled.empty();
    if (rows <= kFewRows && !has_spilled) return;
    const std::vector<Extent> extents = extents_of(*inputs_, layout_.bytes_per_row());
    size_t bytes = 0;
    for (const Extent& extent : extents) bytes += extent.rows * extent.row_bytes;
    if (has_spilled || context_.spiller.is_short(bytes)) {
      rounds_ = cut_into_rounds(extents, context_.spiller.part_bytes(bytes));
    }
  }

  [[nodiscard]] std::vector<Batch> load(const Round& round) const {
    std::vector<Batch> batches;
    batches.reserve(round.size());
    for (const Piece& piece : round)
      batches.push_back(inputs_->at(piece.batch).slice(piece.begin, piece.rows));
    return batches;
  }

  class RoundStep final : public Step {
   public:
    explicit RoundStep(FetchSink& fetch) : fetch_(fetch) {}

    void measure(StepMeter& meter) override { meter_ = &meter; }

    Progress advance() override {
      if (!reading_ || reading_->is_done()) {
        round_ = fetch_.next_round_++;
        if (round_ >= fetch_.rounds_.size()) return Progress::finished();
        reading_.reset();
        reading_.emplace(fetch_.layout_, fetch_.load(fetch_.rounds_[round_]), meter_);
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
  std::vector<Round> rounds_;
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
