// Runs the pipelines of one fragment, each as soon as all that it waits for is done.
//
//   pipeline:  waiting -> its tasks run -> ended
//   sink:      its pipelines run -> its work runs, round after round -> complete
//
// The job ends when its result sink is complete, or with the first error.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "exec/operator.h"
#include "exec/run.h"
#include "exec/spill/spiller.h"
#include "exec/task.h"

namespace rabbet {

class ProgressGauge;

// Safe to use from any thread. Its owner must call `stop` before anything that the job was given goes away;
// the scheduler may hold on to the emptied job for longer.
class Job : public std::enable_shared_from_this<Job> {
 public:
  // `result` is the sink for the fragment's result stage. `on_end` is called once, on any thread, unless the
  // job is stopped first.
  Job(const Environment& environment, const Fragment& fragment, const Run* parent, Sink& result,
      std::function<void()> on_end);

  [[nodiscard]] Run& run() { return *run_; }

  // A `gauge` outlives the job's slices.
  void start(ProgressGauge* gauge = nullptr);
  // Waits for the slices that are running, and runs no more.
  void halt();
  // Halts, and frees all tasks and operators.
  // Gives up the error that ended the job, if one did, since a worker may be the last to hold the job.
  std::exception_ptr stop();
  // Between those two.
  [[nodiscard]] bool has_operator(StageId id) const { return stages_.at(id).op != nullptr; }

  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] bool has_failed();
  // Throws the error that ended the job, if one did.
  void rethrow_error();

 private:
  struct StageState {
    std::optional<Spiller> spiller;
    OperatorPtr op;
    size_t users = 0;  // Pipelines that have not ended, and one more for a sink that is not complete.
    // For a sink.
    size_t open_pipelines = 0;
    std::atomic<bool> satisfied = false;
    std::vector<PipelineId> waiters;
  };
  struct PipelineState {
    size_t awaited = 0;
    std::vector<PipelineId> waiters;
    std::vector<std::unique_ptr<Task>> tasks;  // Each is opened by its first slice.
    std::vector<TaskMeter*> meters;            // For each task. Null unless the job is measured.
    std::atomic<size_t> running_tasks = 0;
  };

  StageState& use_stage(StageId id);
  void release_stage(StageId id);
  template <typename Role>
  Role& role(StageId id);

  // Runs `body` on the scheduler again and again while it returns true, unless the job has ended. Events
  // and destructors call this from anywhere, so a failure ends the job and not the caller.
  // `is_next` is as in Scheduler::submit_next.
  template <typename Body>
  void submit(Body body, bool is_next = false) noexcept;
  template <typename Body>
  bool run_guarded(const Body& body) noexcept;
  void end(std::exception_ptr error);

  void wake(const std::vector<PipelineId>& waiters);
  void start_pipeline(PipelineId id);
  size_t start_source(PipelineId id);
  std::unique_ptr<Task> open_task(PipelineId id, TaskMeter* meter);
  Task::Outcome run_slice(PipelineId id, size_t index);
  bool run_task(PipelineId id, size_t index);
  void end_pipeline(PipelineId id);
  std::optional<Work> next_work(StageId id);
  void work_on_sink(StageId id);

  // Null unless the job is measured.
  [[nodiscard]] TaskMeter* task_meter(PipelineId id, size_t index) const;
  [[nodiscard]] TaskMeter* finisher_meter(StageId id, size_t index) const;

  Environment environment_;
  const Fragment& fragment_;
  Sink& result_;
  std::function<void()> on_end_;
  ProgressGauge* gauge_ = nullptr;
  std::unique_ptr<Run> run_;
  std::unordered_map<StageId, StageState> stages_;  // The keys are fixed once the job is made.
  std::deque<PipelineState> pipelines_;

  std::mutex mutex_;  // For the counts above and all below.
  std::condition_variable idle_;
  size_t running_slices_ = 0;
  std::atomic<bool> ended_ = false;
  std::exception_ptr error_;
};

}  // namespace rabbet
