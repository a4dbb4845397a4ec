// A join that changes sides as it runs, if its right input turns out far larger than estimated and larger
// than its left one. It is two joins, the planned one and its mirror image, each of which keeps the rows of
// the input that it would build on until a race between those is decided. Its source then gives the pairs of
// the loser's rows.
#include <algorithm>
#include <atomic>

#include "exec/join/side_race.h"
#include "exec/operators.h"
#include "observe/step_meter.h"
#include "optimize/edit.h"

namespace rabbet {
namespace {

using enum SideRace::Side;

constexpr double kTimesOwnEstimate = 8;
constexpr double kTimesOtherEstimate = 2;
// Fewer are built before a change could pay.
constexpr size_t kMinBatches = 32;
constexpr size_t kWaitingBatchesPerTask = 8;

// The stage of a join with its inputs exchanged. It publishes no filters, since their scans are on the other
// side.
struct MirroredStage {
  explicit MirroredStage(Stage planned) : stage(std::move(planned)) {
    Join join = stage.as<Join>();
    join.kind = mirror(join.kind);
    for (JoinKey& key : join.keys) key = {key.right, key.left, key.nulls_match};
    node = make_plan(std::move(join));
    stage.node = node.get();
    std::ranges::reverse(stage.inputs);
    std::ranges::reverse(stage.input_layouts);
  }

  Stage stage;
  PlanPtr node;
};

// A step that is made of others, which it opens as it needs them.
class CompoundStep : public Step {
 public:
  void measure(StepMeter& meter) override { meter_ = &meter; }

 protected:
  [[nodiscard]] StepPtr measured(StepPtr step) const {
    if (meter_ != nullptr) step->measure(*meter_);
    return step;
  }

  StepMeter* meter_ = nullptr;
};

// Hands one input to the join that would build on it. Once the right input is built, the left one probes
// that.
class Inlet final : public CompoundStep {
 public:
  Inlet(SideRace& race, SideRace::Side side, JoinOperator& keeper, JoinOperator& planned)
      : race_(race), side_(side), keeper_(keeper), planned_(planned) {}

  [[nodiscard]] bool takes_selection() const override { return side_ == kRight; }

  void push(Batch batch) override {
    const size_t rows = batch.selected_rows();
    // A right input that goes on after the build has lost, and its rows are taken about as fast as they come.
    if (meter_ != nullptr && side_ == kRight && race_.is_built()) meter_->held.let_go();
    inner().push(std::move(batch));
    if (!is_probing_) race_.count(side_, rows);
  }

  void close() override {
    is_closed_ = true;
    inner().close();
  }

  Progress advance() override {
    if (!is_probing_ && !is_closed_) {
      if (EventPtr turn = race_.await_turn(side_)) return Progress::blocked(std::move(turn));
      if (race_.is_abandoned()) return Progress::finished();
      is_probing_ = side_ == kLeft && race_.is_built();
      if (is_probing_) inner_ = measured(planned_.open_stream(0));
    }
    return inner().advance();
  }

 private:
  Step& inner() {
    if (!inner_) inner_ = measured(keeper_.open_sink());
    return *inner_;
  }

  SideRace& race_;
  SideRace::Side side_;
  JoinOperator& keeper_;
  JoinOperator& planned_;
  StepPtr inner_;
  bool is_probing_ = false;
  bool is_closed_ = false;
};

// What the tasks of the source share once the race is decided.
struct Outcome {
  SideRace::Side winner = kRight;
  JoinOperator* builder = nullptr;
  JoinOperator* keeper = nullptr;  // Of the loser's rows.

  std::atomic<bool> is_reported = false;
  std::atomic<size_t> probers = 0;
  std::atomic<uint64_t> next_sequence = 0;
};

class Outlet final : public CompoundStep {
 public:
  Outlet(SideRace& race, Outcome& outcome) : race_(race), outcome_(outcome) {}
  Outlet(const Outlet&) = delete;
  Outlet& operator=(const Outlet&) = delete;
  // Whatever cuts one task short does so for all, and the right input would wait for them for ever.
  ~Outlet() override {
    if (!has_probed_all_) race_.abandon();
  }

  Progress advance() override {
    if (race_.is_abandoned()) return Progress::finished();
    if (!inner_) return build();
    Progress progress = inner_->advance();
    if (progress.status == Progress::Status::kNeedsInput) return feed();
    if (progress.status == Progress::Status::kFinished && is_closed_ && !has_probed_all_)
      return end_probing();
    progress.batch.sequence = outcome_.next_sequence++;
    return progress;
  }

 private:
  Progress build() {
    // The right input is built by the job, as the work of a sink.
    EventPtr wake = outcome_.winner == kLeft ? race_.help_build(*outcome_.builder) : race_.await_built();
    if (wake) return Progress::blocked(std::move(wake));
    if (!race_.is_built()) return Progress::yield();
    if (outcome_.winner == kLeft && meter_ != nullptr && !outcome_.is_reported.exchange(true)) {
      outcome_.builder->report(*meter_);
    }
    ++outcome_.probers;
    inner_ = measured(outcome_.builder->open_stream(0));
    return Progress::yield();
  }

  Progress feed() {
    auto [batch, wake] = race_.take(outcome_.winner == kLeft ? kRight : kLeft, *outcome_.keeper);
    if (wake) return Progress::blocked(std::move(wake));
    is_closed_ = !batch;
    batch ? inner_->push(*std::move(batch)) : inner_->close();
    return Progress::yield();
  }

  // A task that waited for the others instead could hold up an ordered sink, and so them.
  Progress end_probing() {
    has_probed_all_ = true;
    if (--outcome_.probers > 0 || outcome_.builder->start() == 0) return Progress::finished();
    inner_ = measured(outcome_.builder->open_source());
    return Progress::yield();
  }

  SideRace& race_;
  Outcome& outcome_;
  StepPtr inner_;
  bool is_closed_ = false;
  bool has_probed_all_ = false;
};

class ReversibleJoin final : public AnyJoin {
 public:
  ReversibleJoin(const OperatorContext& context, double limit)
      : context_(context),
        planned_(make_join_operator(context, true)),
        race_(std::max(limit, static_cast<double>(kMinBatches * context.options.batch_rows)),
              kWaitingBatchesPerTask * context.options.tasks * context.options.batch_rows) {
    // This comes first of all that wait for the beginning.
    race_.beginning()->then([this] {
      const Stage& stage = mirrored_stage_.emplace(context_.stage).stage;
      mirrored_ =
          make_join_operator({stage, context_.options, context_.pool, context_.spiller, context_.run}, true);
    });
  }

  StepPtr open_sink() override { return std::make_unique<Inlet>(race_, kRight, *planned_, *planned_); }
  [[nodiscard]] EventPtr early_release() const override { return race_.beginning(); }

  std::optional<Work> next_work() override {
    has_right_won_ = race_.end(kRight) == kRight;
    if (!has_right_won_) return std::nullopt;
    std::optional<Work> work = planned_->next_work();
    if (!work) race_.set_built();
    return work;
  }

  void report(StepMeter& meter) const override {
    if (has_right_won_) planned_->report(meter);
  }

  [[nodiscard]] bool holds_back_rows() const override { return mirrored_ || planned_->holds_back_rows(); }

  StepPtr open_stream(size_t input) override {
    return mirrored_ ? std::make_unique<Inlet>(race_, kLeft, *mirrored_, *planned_)
                     : planned_->open_stream(input);
  }

  size_t start() override {
    if (!mirrored_) return planned_->start();
    outcome_.winner = race_.end(kLeft);
    const bool is_reversed = outcome_.winner == kLeft;
    outcome_.builder = (is_reversed ? mirrored_ : planned_).get();
    outcome_.keeper = (is_reversed ? planned_ : mirrored_).get();
    return context_.options.tasks;
  }

  StepPtr open_source() override {
    return mirrored_ ? std::make_unique<Outlet>(race_, outcome_) : planned_->open_source();
  }

 private:
  OperatorContext context_;
  std::unique_ptr<JoinOperator> planned_;
  std::optional<MirroredStage> mirrored_stage_;
  std::unique_ptr<JoinOperator> mirrored_;  // Null unless there is a race.
  SideRace race_;
  bool has_right_won_ = false;
  Outcome outcome_;
};

}  // namespace

std::optional<double> rows_to_change_sides(const PlanNode& join) {
  const PlanNode& left = *join.inputs[0];
  const PlanNode& right = *join.inputs[1];
  if (!can_mirror(*join.as<Join>()) || join.as<Join>()->keys.empty()) return std::nullopt;
  if (!left.estimated_rows || !right.estimated_rows) return std::nullopt;
  const double limit =
      std::max(kTimesOwnEstimate * *right.estimated_rows, kTimesOtherEstimate * *left.estimated_rows);
  const auto* scan = right.as<Scan>();
  const bool stays_within = scan != nullptr && scan->table->knows_row_count() &&
                            static_cast<double>(scan->table->row_count()) <= limit;
  return stays_within ? std::nullopt : std::optional(limit);
}

OperatorPtr make_join(const OperatorContext& context) {
  if (const std::optional<double> limit = rows_to_change_sides(*context.stage.node)) {
    return std::make_unique<ReversibleJoin>(context, *limit);
  }
  return make_join_operator(context, false);
}

}  // namespace rabbet
