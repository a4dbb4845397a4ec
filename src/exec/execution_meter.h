#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "base/memory_pool.h"
#include "exec/stage_outlines.h"
#include "observe/task_meter.h"

namespace rabbet {

// Owns the meters of one execution, which it outlives. It has no lock and counts nothing itself: each
// pipeline and each sink has a list of its own, which only the worker that starts its tasks extends.
class ExecutionMeter {
 public:
  ExecutionMeter(std::shared_ptr<const PhysicalPlan> plan, bool wants_verdicts);

  [[nodiscard]] const PhysicalPlan& plan() const { return *plan_; }

  // These are for the execution and its jobs. They make what they return on first use, and give the same to
  // each round of a recursion.
  void begin(std::shared_ptr<MemoryPool> query_pool);
  std::shared_ptr<MemoryPool> pool(StageId stage);
  std::atomic<uint64_t>& spilled_bytes(StageId stage) { return spilled_bytes_[stage]; }
  TaskMeter& task(const Pipeline& pipeline, size_t index);
  // For what a source does as it starts, which is the first task's work.
  StepMeter& starter(StageId source);
  // For one worker's part in a sink's work after its input.
  TaskMeter& finisher(StageId sink, size_t index);

  // For a query that is stopped early, between the last slice and the freeing of its operators.
  void note_retained(const std::function<bool(StageId)>& has_operator);

  // Once, after the execution has stopped. Times count from `start`.
  [[nodiscard]] Snapshot take_snapshot(WallClock::time_point start);

 private:
  // The tasks of one pipeline, or the finishers of one sink.
  struct Crew {
    struct Member {
      TaskMeter meter;
      std::vector<uint64_t> retained;  // For each station, if noted.
    };

    std::vector<StageId> stages;
    std::vector<Station> stations;
    bool is_in_round = false;
    std::deque<Member> members;
  };

  void add_crews(const Fragment& fragment);
  TaskMeter& member(Crew& crew, size_t index) const;

  std::shared_ptr<const PhysicalPlan> plan_;
  bool wants_verdicts_;
  StageOutlines outlines_;
  WallClock::time_point began_;
  std::shared_ptr<MemoryPool> query_pool_;
  std::vector<std::shared_ptr<MemoryPool>> pools_;    // By stage.
  std::vector<std::atomic<uint64_t>> spilled_bytes_;  // By stage.
  std::deque<Crew> pipelines_;
  std::unordered_map<StageId, Crew*> by_source_;  // No stage is the source of two pipelines.
  std::vector<Crew> sinks_;                       // By stage.
};

}  // namespace rabbet
