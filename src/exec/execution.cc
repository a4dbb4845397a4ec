#include "exec/execution.h"

#include "base/blocks.h"
#include "base/pulse.h"
#include "catalog/scan_feedback.h"
#include "exec/columns.h"
#include "exec/execution_meter.h"
#include "exec/job.h"
#include "exec/progress_gauge.h"
#include "exec/sequenced_sink.h"

namespace rabbet {
namespace {

class ResultSink final : public SequencedSink {
 public:
  ResultSink(const ExecutionOptions& options, const MemoryPool& pool, Scheduler& scheduler,
             std::span<const size_t> positions)
      : SequencedSink(options, pool), scheduler_(scheduler), positions_(positions) {}

  void lay_out_for_arrow() { lays_out_ = true; }

 private:
  void on_progress() override { scheduler_.notify(); }

  [[nodiscard]] std::shared_ptr<const ArrowBuffers> to_arrow(const Batch& batch) const override {
    return lays_out_ ? std::make_shared<const ArrowBuffers>(ArrowBuffers::of(batch.pick(positions_)))
                     : nullptr;
  }

  Scheduler& scheduler_;
  std::span<const size_t> positions_;
  std::atomic<bool> lays_out_ = false;
};

}  // namespace

struct Execution::State {
  std::shared_ptr<const PhysicalPlan> plan;
  ExecutionOptions options;
  std::shared_ptr<Scheduler> scheduler;
  std::shared_ptr<MemoryPool> pool;
  ExecutionMeter* meter;
  std::stop_source stop;
  std::optional<std::stop_callback<std::function<void()>>> on_interrupt;
  bool is_over = false;  // It has given its last row, or has been stopped.
  std::vector<size_t> output_positions;
  std::optional<ResultSink> result;
  std::shared_ptr<ProgressGauge> gauge;
  std::shared_ptr<Job> job;
  std::shared_ptr<const Tally> tally;
};

Execution::Execution(std::shared_ptr<const PhysicalPlan> plan, ExecutionOptions options,
                     std::shared_ptr<Scheduler> scheduler, MemoryPool& pool, ExecutionMeter* meter)
    : state_(new State{std::move(plan), std::move(options), std::move(scheduler),
                       pool.make_child("the query"), meter}) {
  State& state = *state_;
  const Fragment& fragment = state.plan->main;
  state.output_positions = positions_of(state.plan->query.output, state.plan->stages[fragment.result].output);
  state.result.emplace(state.options, *state.pool, *state.scheduler, state.output_positions);
  if (meter != nullptr) meter->begin(state.pool);
  const Environment environment{*state.plan, state.options,          *state.scheduler,
                                *state.pool, state.stop.get_token(), meter};
  state.job = std::make_shared<Job>(environment, fragment, nullptr, *state.result, [&state] {
    // Other tasks may be waiting for the one that failed.
    if (state.job->has_failed()) state.stop.request_stop();
    state.scheduler->notify();
  });
  state.tally = state.job->run().tally(Total::kOfResult);
  state.on_interrupt.emplace(interrupt_token(), [&state] {
    state.stop.request_stop();
    state.scheduler->notify();
  });
  state.gauge = std::make_shared<ProgressGauge>(*state.plan);
  Pulse::measure_by([gauge = state.gauge] { return gauge->done(); });
  state.job->start(state.gauge.get());
}

Execution::~Execution() {
  // The next query would have to touch new pages, so some stay.
  constexpr size_t kMaxSpareBytes = size_t{256} << 20;
  const size_t spare_bytes = std::min(state_->pool->limit_bytes() / 8, kMaxSpareBytes);
  stop();
  state_.reset();
  trim_blocks(spare_bytes);
}

void Execution::stop() {
  State& state = *state_;
  state.stop.request_stop();
  if (!std::exchange(state.is_over, true) && state.meter != nullptr) {
    state.job->halt();
    state.meter->note_retained([&](StageId id) { return state.job->has_operator(id); });
  }
  state.job->stop();
}

std::optional<Batch> Execution::next(std::shared_ptr<const ArrowBuffers>* arrow) {
  State& state = *state_;
  std::optional<Batch> batch;
  state.scheduler->work_until([&] {
    const bool ended = state.job->ended();  // Read first: a job that has ended has handed over all its rows.
    batch = state.result->take(arrow);
    return batch || ended || state.stop.stop_requested();
  });
  state.job->rethrow_error();
  const InterruptScope scope(state.stop.get_token());
  check_interrupt();
  if (batch) return batch->pick(state.output_positions);
  state.is_over = true;
  // A result may be kept long after its last row, and other queries should not leave room for it then.
  state.job->halt();
  state.options.contender.reset();
  return std::nullopt;
}

void Execution::lay_out_for_arrow() { state_->result->lay_out_for_arrow(); }

uint64_t Execution::counted_rows() const { return state_->tally->rows(); }

}  // namespace rabbet
