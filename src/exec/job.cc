#include "exec/job.h"

#include <algorithm>

#include "base/interrupt.h"
#include "catalog/scan_feedback.h"
#include "exec/combinators.h"
#include "exec/execution_meter.h"
#include "exec/join/join_operator.h"
#include "exec/operators.h"
#include "exec/progress_gauge.h"
#include "exec/scheduler.h"
#include "exec/small_batches.h"

namespace rabbet {

Job::Job(const Environment& environment, const Fragment& fragment, const Run* parent, Sink& result,
         std::function<void()> on_end)
    : environment_(environment),
      fragment_(fragment),
      result_(result),
      on_end_(std::move(on_end)),
      run_(std::make_unique<Run>(environment, parent)),
      pipelines_(fragment.pipelines.size()) {
  for (const Pipeline& pipeline : fragment.pipelines) {
    use_stage(pipeline.source);
    for (const Pipeline::Port& stream : pipeline.streams) use_stage(stream.stage);
    StageState& sink = use_stage(pipeline.sink.stage);
    if (sink.open_pipelines++ == 0) ++sink.users;
  }
  for (PipelineId id = 0; id < pipelines_.size(); ++id) {
    const Pipeline& pipeline = fragment.pipelines[id];
    for (const StageId sink : pipeline.after_sinks) stages_.at(sink).waiters.push_back(id);
    for (const PipelineId earlier : pipeline.after_pipelines) pipelines_[earlier].waiters.push_back(id);
    pipelines_[id].awaited = pipeline.after_sinks.size() + pipeline.after_pipelines.size();
  }
}

Job::StageState& Job::use_stage(StageId id) {
  StageState& state = stages_[id];
  if (state.users++ == 0 && id != fragment_.result) {
    const Stage& stage = environment_.plan.stages[id];
    ExecutionMeter* meter = environment_.meter;
    auto pool = meter != nullptr ? meter->pool(id) : environment_.pool.make_child(operator_name(stage));
    Spiller& spiller = state.spiller.emplace(environment_.options, pool,
                                             meter != nullptr ? &meter->spilled_bytes(id) : nullptr);
    state.op = make_operator({stage, environment_.options, std::move(pool), spiller, *run_});
  }
  return state;
}

void Job::release_stage(StageId id) {
  OperatorPtr unused;  // Freed outside the lock.
  const std::scoped_lock lock(mutex_);
  StageState& state = stages_.at(id);
  if (--state.users == 0) unused = std::move(state.op);
}

template <typename Role>
Role& Job::role(StageId id) {
  return dynamic_cast<Role&>(id == fragment_.result ? result_ : *stages_.at(id).op);
}

void Job::start(ProgressGauge* gauge) {
  gauge_ = gauge;
  for (auto& [id, state] : stages_) {
    // The event fires in a slice of one of the sink's own pipelines, and so before the sink is complete.
    if (const EventPtr release = state.open_pipelines > 0 ? role<Sink>(id).early_release() : nullptr) {
      release->then([this, &waiters = state.waiters] { wake(std::exchange(waiters, {})); });
    }
  }
  for (PipelineId id = 0; id < pipelines_.size(); ++id) {
    const Pipeline& pipeline = fragment_.pipelines[id];
    if (pipeline.after_sinks.empty() && pipeline.after_pipelines.empty()) start_pipeline(id);
  }
}

void Job::halt() {
  std::unique_lock lock(mutex_);
  ended_ = true;
  idle_.wait(lock, [&] { return running_slices_ == 0; });
}

std::exception_ptr Job::stop() {
  halt();
  pipelines_.clear();
  stages_.clear();
  run_.reset();
  const std::scoped_lock lock(mutex_);
  return std::exchange(error_, nullptr);
}

bool Job::has_failed() {
  const std::scoped_lock lock(mutex_);
  return error_ != nullptr;
}

void Job::rethrow_error() {
  const std::scoped_lock lock(mutex_);
  if (error_) std::rethrow_exception(error_);
}

template <typename Body>
void Job::submit(Body body, bool is_next) noexcept {
  try {
    const std::scoped_lock lock(mutex_);  // Once the job has ended, the scheduler may be gone.
    if (ended_) return;
    Scheduler::Slice slice = [job = shared_from_this(), body = std::move(body)] {
      return job->run_guarded(body);
    };
    Scheduler& scheduler = environment_.scheduler;
    is_next ? scheduler.submit_next(std::move(slice)) : scheduler.submit(std::move(slice));
  } catch (...) {
    run_guarded([error = std::current_exception()]() -> bool { std::rethrow_exception(error); });
  }
}

template <typename Body>
bool Job::run_guarded(const Body& body) noexcept {
  {
    const std::scoped_lock lock(mutex_);
    if (ended_) return false;
    ++running_slices_;
  }
  bool more = false;
  std::exception_ptr error;
  try {
    const InterruptScope scope(environment_.stop);
    check_interrupt();
    more = body();
  } catch (...) {
    error = std::current_exception();
  }
  if (error) end(std::move(error));  // Only now has this thread let go of it.
  const std::scoped_lock lock(mutex_);
  if (--running_slices_ == 0) idle_.notify_all();
  return more;
}

void Job::end(std::exception_ptr error) {
  {
    const std::scoped_lock lock(mutex_);
    if (ended_) return;
    error_ = std::move(error);
    ended_ = true;
  }
  on_end_();
}

void Job::wake(const std::vector<PipelineId>& waiters) {
  for (const PipelineId id : waiters) {
    std::unique_lock lock(mutex_);
    const bool ready = --pipelines_[id].awaited == 0;
    lock.unlock();
    if (ready) start_pipeline(id);
  }
}

// The slice that starts the source goes on as the first task.
void Job::start_pipeline(PipelineId id) {
  const auto first_task = [this, id] {
    PipelineState& state = pipelines_[id];
    if (state.tasks.empty()) {
      const size_t tasks = start_source(id);
      if (tasks == 0) {
        end_pipeline(id);
        return false;
      }
      state.tasks.resize(tasks);
      for (size_t index = 0; index < tasks; ++index) state.meters.push_back(task_meter(id, index));
      state.running_tasks = tasks;
      for (size_t index = 1; index < tasks; ++index) {
        submit([this, id, index] { return run_task(id, index); });
      }
    }
    return run_task(id, 0);
  };
  submit(first_task, /*is_next=*/true);
}

// Returns how many tasks to run.
size_t Job::start_source(PipelineId id) {
  const Pipeline& pipeline = fragment_.pipelines[id];
  TaskMeter* meter = pipeline.optional ? nullptr : task_meter(id, 0);
  const TaskMeter::Slice slice(meter);
  const size_t useful = role<Source>(pipeline.source).start();
  if (gauge_ != nullptr) gauge_->start(id, useful);
  if (meter != nullptr) meter->charge(0);
  return std::clamp<size_t>(useful, pipeline.optional ? 0 : 1,
                            pipeline.serial ? 1 : environment_.options.tasks);
}

std::unique_ptr<Task> Job::open_task(PipelineId id, TaskMeter* meter) {
  constexpr int kSequenceBits = 40;
  const Pipeline& pipeline = fragment_.pipelines[id];
  std::vector<StepPtr> steps;
  size_t station = 0;
  const auto add = [&](StepPtr step) {
    if (meter != nullptr) step->measure(meter->add_step(station));
    steps.push_back(std::move(step));
  };
  add(role<Source>(pipeline.source).open_source());
  const bool is_scan = environment_.plan.stages[pipeline.source].node->as<Scan>() != nullptr;
  // A scan may leave columns to a fetch only if its rows get there in the table's order.
  bool keeps_order = is_scan;
  for (const Pipeline::Port& stream : pipeline.streams) {
    ++station;
    add(role<Stream>(stream.stage).open_stream(stream.input));
    const PlanNode& node = *environment_.plan.stages[stream.stage].node;
    if (node.as<Join>() != nullptr && role<AnyJoin>(stream.stage).holds_back_rows()) keeps_order = false;
    if (const auto* fetch = node.as<Fetch>(); fetch != nullptr && fetch->deferral && keeps_order) {
      run_->deferral(*fetch->deferral)->note_fetch_running();
    }
    const bool drops_rows = node.as<Filter>() != nullptr || node.as<Join>() != nullptr;
    if (drops_rows && !is_scan) add(detach_small_batches(environment_.options.batch_rows));
    if (drops_rows && !pipeline.ordered) add(merge(environment_.options.batch_rows));
  }
  ++station;
  add(role<Sink>(pipeline.sink.stage).open_sink());
  return std::make_unique<Task>(std::move(steps), uint64_t{id} << kSequenceBits, pipeline.ordered, meter);
}

// The meter's slice ends with this, before anything can hand the task to another worker.
Task::Outcome Job::run_slice(PipelineId id, size_t index) {
  PipelineState& state = pipelines_[id];
  const TaskMeter::Slice slice(state.meters[index]);
  std::unique_ptr<Task>& task = state.tasks[index];
  if (!task) task = open_task(id, state.meters[index]);
  if (stages_.at(fragment_.pipelines[id].sink.stage).satisfied) task->cut_short();
  Task::Outcome outcome = task->run_slice();
  if (gauge_ != nullptr) gauge_->reach(id, task->morsel());
  return outcome;
}

bool Job::run_task(PipelineId id, size_t index) {
  using enum Task::Outcome::Status;
  const Task::Outcome outcome = run_slice(id, index);
  if (outcome.status == kYielded) return true;
  if (outcome.status == kBlocked) {
    outcome.wake->then([weak = weak_from_this(), id, index] {
      if (const auto job = weak.lock()) {
        job->submit([self = job.get(), id, index] { return self->run_task(id, index); });
      }
    });
    return false;
  }
  if (outcome.status == kSinkSatisfied) stages_.at(fragment_.pipelines[id].sink.stage).satisfied = true;
  PipelineState& state = pipelines_[id];
  state.tasks[index].reset();
  if (--state.running_tasks == 0) end_pipeline(id);
  return false;
}

void Job::end_pipeline(PipelineId id) {
  const Pipeline& pipeline = fragment_.pipelines[id];
  if (gauge_ != nullptr) gauge_->end(id);
  wake(pipelines_[id].waiters);
  release_stage(pipeline.source);
  for (const Pipeline::Port& stream : pipeline.streams) release_stage(stream.stage);
  release_stage(pipeline.sink.stage);

  std::unique_lock lock(mutex_);
  const bool last = --stages_.at(pipeline.sink.stage).open_pipelines == 0;
  lock.unlock();
  if (last) work_on_sink(pipeline.sink.stage);
}

std::optional<Work> Job::next_work(StageId id) {
  TaskMeter* meter = finisher_meter(id, 0);
  const TaskMeter::Slice slice(meter);
  Sink& sink = role<Sink>(id);
  std::optional<Work> work = sink.next_work();
  if (!work && meter != nullptr) sink.report(meter->add_step(0));
  return work;
}

void Job::work_on_sink(StageId id) {
  struct Round {
    Work work;
    std::atomic<size_t> claimed = 0;
    std::atomic<size_t> done = 0;
  };
  while (std::optional<Work> work = next_work(id)) {
    if (work->pieces == 0) continue;
    const size_t workers = std::min(work->pieces, environment_.options.tasks);
    const auto round = std::make_shared<Round>(*std::move(work));
    // All meters come first, since the first worker may finish this round and begin the next.
    std::vector<TaskMeter*> meters;
    for (size_t worker = 0; worker < workers; ++worker) meters.push_back(finisher_meter(id, worker));
    for (TaskMeter* meter : meters) {
      const auto work_on_pieces = [this, id, round, meter] {
        const size_t piece = round->claimed++;
        if (piece >= round->work.pieces) return false;
        {
          const TaskMeter::Slice slice(meter);  // It must end before the next round can use the meter.
          round->work.run(piece);
        }
        if (++round->done < round->work.pieces) return true;
        round->work.run = nullptr;
        work_on_sink(id);
        return false;
      };
      submit(work_on_pieces, /*is_next=*/workers == 1);
    }
    return;
  }
  if (id == fragment_.result) return end(nullptr);
  wake(stages_.at(id).waiters);
  release_stage(id);
}

TaskMeter* Job::task_meter(PipelineId id, size_t index) const {
  return environment_.meter != nullptr ? &environment_.meter->task(fragment_.pipelines[id], index) : nullptr;
}

TaskMeter* Job::finisher_meter(StageId id, size_t index) const {
  return environment_.meter != nullptr ? &environment_.meter->finisher(id, index) : nullptr;
}

}  // namespace rabbet
