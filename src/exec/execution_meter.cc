#include "exec/execution_meter.h"

#include "exec/operators.h"

namespace rabbet {

ExecutionMeter::ExecutionMeter(std::shared_ptr<const PhysicalPlan> plan, bool wants_verdicts)
    : plan_(std::move(plan)),
      wants_verdicts_(wants_verdicts),
      outlines_(*plan_),
      pools_(plan_->stages.size()),
      spilled_bytes_(plan_->stages.size()),
      sinks_(plan_->stages.size()) {
  add_crews(plan_->main);
  for (const auto& [recursion, round] : plan_->rounds) add_crews(round);
}

void ExecutionMeter::add_crews(const Fragment& fragment) {
  using enum TaskSnapshot::Role;
  const auto add_station = [&](Crew& crew, StageId stage, TaskSnapshot::Role role) {
    crew.stages.push_back(stage);
    crew.stations.push_back(outlines_.station(stage, role));
    crew.is_in_round = &fragment != &plan_->main;
  };
  for (const Pipeline& pipeline : fragment.pipelines) {
    Crew& crew = pipelines_.emplace_back();
    by_source_[pipeline.source] = &crew;
    add_station(crew, pipeline.source, kSource);
    for (const Pipeline::Port& stream : pipeline.streams) add_station(crew, stream.stage, kStream);
    const StageId sink = pipeline.sink.stage;
    add_station(crew, sink, kSink);
    if (sinks_[sink].stages.empty()) add_station(sinks_[sink], sink, kSink);
  }
}

void ExecutionMeter::begin(std::shared_ptr<MemoryPool> query_pool) {
  began_ = WallClock::now();
  query_pool_ = std::move(query_pool);
}

std::shared_ptr<MemoryPool> ExecutionMeter::pool(StageId stage) {
  if (!pools_[stage]) pools_[stage] = query_pool_->make_child(operator_name(plan_->stages[stage]));
  return pools_[stage];
}

TaskMeter& ExecutionMeter::member(Crew& crew, size_t index) const {
  while (crew.members.size() <= index) {
    std::vector<uint64_t> retained;
    retained.reserve(crew.stages.size());  // A destructor fills it.
    crew.members.push_back({TaskMeter(crew.stations, wants_verdicts_), std::move(retained)});
  }
  return crew.members[index].meter;
}

TaskMeter& ExecutionMeter::task(const Pipeline& pipeline, size_t index) {
  return member(*by_source_.at(pipeline.source), index);
}

StepMeter& ExecutionMeter::starter(StageId source) { return member(*by_source_.at(source), 0).at(0); }

TaskMeter& ExecutionMeter::finisher(StageId sink, size_t index) { return member(sinks_[sink], index); }

void ExecutionMeter::note_retained(const std::function<bool(StageId)>& has_operator) {
  const auto note = [&](Crew& crew) {
    if (crew.is_in_round) return;  // A round's workers stop only as the operators are freed.
    for (auto& [meter, retained] : crew.members) {
      for (size_t i = 0; i < crew.stages.size(); ++i) {
        if (!has_operator(crew.stages[i])) meter.at(i).held.let_go();
        retained.push_back(meter.at(i).held.bytes_now());
      }
    }
  };
  for (Crew& crew : pipelines_) note(crew);
  for (Crew& crew : sinks_) note(crew);
}

Snapshot ExecutionMeter::take_snapshot(WallClock::time_point start) {
  std::vector<Totals::Stage> stages = outlines_.describe();
  for (StageId id = 0; id < pools_.size(); ++id) {
    if (!pools_[id]) continue;
    Totals::Stage& stage = stages[outlines_.id_of(id)];
    stage.charged_bytes = pools_[id]->peak_bytes();
    stage.spilled_bytes = spilled_bytes_[id];
  }
  Totals totals(std::move(stages), start);
  for (size_t pipeline = 0; pipeline < pipelines_.size(); ++pipeline) {
    size_t index = 0;
    for (auto& [meter, retained] : pipelines_[pipeline].members)
      totals.add_task(meter, pipeline, index++, retained);
  }
  for (Crew& crew : sinks_) {
    size_t index = 0;
    for (auto& [meter, retained] : crew.members) totals.add_finisher(meter, index++, retained);
  }
  Snapshot snapshot = std::move(totals).finish();
  if (!query_pool_) return snapshot;  // The execution failed to begin.
  snapshot.planning_seconds = seconds_between(start, began_);
  snapshot.peak_bytes = query_pool_->peak_bytes();
  return snapshot;
}

}  // namespace rabbet
