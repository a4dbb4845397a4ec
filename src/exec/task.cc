#include "exec/task.h"

#include "base/interrupt.h"
#include "observe/task_meter.h"

namespace rabbet {

Task::Task(std::vector<StepPtr> steps, uint64_t first_sequence, bool ordered, TaskMeter* meter)
    : steps_(std::move(steps)),
      meter_(meter),
      first_sequence_(first_sequence),
      ordered_(ordered),
      level_(steps_.size() - 1) {}

Task::Outcome Task::run_slice() {
  constexpr int kAdvancesPerSlice = 128;
  using enum Outcome::Status;
  const size_t sink = steps_.size() - 1;
  for (int i = 0; i < kAdvancesPerSlice; ++i) {
    check_interrupt();
    if (level_ == 0 && ahead_) {
      steps_.back()->reach(reached_);
      push_on(*std::exchange(ahead_, std::nullopt));
      continue;
    }
    Progress progress = steps_[level_]->advance();
    if (meter_ != nullptr) record(progress);
    switch (progress.status) {
      case Progress::Status::kBatch: hand_on(std::move(progress.batch)); break;
      case Progress::Status::kNeedsInput:
        RABBET_CHECK(level_ > first_live_);
        --level_;
        break;
      case Progress::Status::kBlocked: return {kBlocked, std::move(progress.wake)};
      case Progress::Status::kYield: break;
      case Progress::Status::kFinished:
        if (level_ == sink) return {first_live_ == sink ? kFinished : kSinkSatisfied, nullptr};
        retire_through(level_);
        break;
    }
  }
  return {kYielded, nullptr};
}

void Task::cut_short() {
  if (first_live_ + 1 < steps_.size()) retire_through(steps_.size() - 2);
}

// A batch that a step gives is always taken at once, so this counts it once however often the step is
// blocked.
void Task::record(const Progress& progress) {
  switch (progress.status) {
    case Progress::Status::kBatch: return meter_->hands_on(level_, progress.batch);
    case Progress::Status::kFinished: return meter_->finished(level_);
    default: return meter_->advanced(level_);
  }
}

void Task::hand_on(Batch batch) {
  if (level_ == 0) {
    morsel_ = batch.sequence;
    batch.sequence += first_sequence_;
    if (ordered_ && batch.sequence > reached_) {
      reached_ = batch.sequence;
      for (size_t stream = 1; stream + 1 < steps_.size(); ++stream) steps_[stream]->reach(reached_);
      // The way back from the sink also lets it stop a source that has long given only empty batches.
      ahead_ = std::move(batch);
      level_ = steps_.size() - 1;
      return;
    }
  }
  push_on(std::move(batch));
}

void Task::push_on(Batch batch) {
  if (batch.selected_rows() == 0) return;
  Step& next = *steps_[++level_];
  if (!next.takes_selection()) batch.compact();
  next.push(std::move(batch));
}

void Task::retire_through(size_t level) {
  for (; first_live_ <= level; ++first_live_) steps_[first_live_].reset();
  level_ = first_live_;
  steps_[level_]->close();
}

}  // namespace rabbet
