#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "exec/step.h"

namespace rabbet {

class TaskMeter;

// One worker's share of a pipeline: moves batches along a chain of steps. Use from one thread at a time.
//
// It always advances the step nearest the sink that can go on, so at most one batch waits between two steps,
// and a sink that is blocked holds up the source.
class Task {
 public:
  struct Outcome {
    enum class Status : uint8_t { kYielded, kBlocked, kFinished, kSinkSatisfied };
    Status status;
    EventPtr wake;
  };

  // The source's sequence numbers are raised by `first_sequence`, which orders the pipelines of one sink.
  // A `meter` knows the steps, and is in a slice whenever the task runs.
  Task(std::vector<StepPtr> steps, uint64_t first_sequence, bool ordered, TaskMeter* meter = nullptr);

  // Works for a short while. Throws if it is interrupted or a step fails; discard the task then.
  Outcome run_slice();

  // The highest number that the source has given a batch.
  [[nodiscard]] uint64_t morsel() const { return morsel_; }

  // Drops all but the sink, and closes that.
  void cut_short();

 private:
  void record(const Progress& progress);
  void hand_on(Batch batch);
  void push_on(Batch batch);
  void retire_through(size_t level);

  std::vector<StepPtr> steps_;
  TaskMeter* meter_;
  uint64_t first_sequence_;
  uint64_t morsel_ = 0;
  uint64_t reached_ = 0;
  std::optional<Batch> ahead_;  // The first with that number, until the streams have given all earlier ones.
  bool ordered_;
  size_t level_;           // The step to advance next.
  size_t first_live_ = 0;  // Those before it have finished, and it has been closed.
};

}  // namespace rabbet
