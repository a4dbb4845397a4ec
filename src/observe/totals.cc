#include "observe/totals.h"

#include <algorithm>
#include <unordered_map>

namespace rabbet {
namespace {

using Role = TaskSnapshot::Role;

template <typename Number>
void add(Number& sum, const Number& part) {
  sum += part;
}

void add(HashFigures& sum, const HashFigures& part) {
  sum.groups += part.groups;
  sum.capacity += part.capacity;
  sum.rehashes += part.rehashes;
  sum.bytes += part.bytes;
}

void add(RetainedFigures& sum, const RetainedFigures& part) {
  sum.bytes += part.bytes;
  sum.peak_bytes += part.peak_bytes;
}

// The first exchange gives the shape. Later ones only divide a partition again.
void add(ExchangeFigures& sum, const ExchangeFigures& part) { sum.rows += part.rows; }

template <typename T>
void add(std::optional<T>& sum, const std::optional<T>& part) {
  if (sum && part) {
    add(*sum, *part);
  } else if (part) {
    sum = part;
  }
}

void add_figures(Figures& sum, const Figures& part) {
  add(sum.rows_in, part.rows_in);
  add(sum.rows_out, part.rows_out);
  add(sum.bytes_out, part.bytes_out);
  add(sum.materialized_bytes, part.materialized_bytes);
  add(sum.cpu_seconds, part.cpu_seconds);
  add(sum.peak_bytes, part.peak_bytes);
  add(sum.spilled_bytes, part.spilled_bytes);
  add(sum.hash, part.hash);
  add(sum.retained, part.retained);
  add(sum.exchange, part.exchange);
  add(sum.io, part.io);
}

bool has_worked(const TaskSnapshot& task) {
  return task.rows_in.value_or(0) > 0 || task.rows_out > 0 || (task.io && task.io->bytes_read() > 0);
}

// Pages being decoded, sort keys and the like are charged to the stage's pool, which cannot tell tasks apart;
// nor can its spiller. A task that found no work has no share in either.
void share_stage_figures(std::vector<TaskSnapshot>& tasks, uint64_t charged_bytes, uint64_t spilled_bytes) {
  const bool any_has_worked = std::ranges::any_of(tasks, has_worked);
  std::vector<TaskSnapshot*> sharers;
  for (TaskSnapshot& task : tasks) {
    charged_bytes -= std::min(charged_bytes, task.peak_bytes);
    if (has_worked(task) || !any_has_worked) sharers.push_back(&task);
  }
  for (size_t i = 0; i < sharers.size(); ++i) {
    sharers[i]->peak_bytes += (charged_bytes + i) / sharers.size();
    sharers[i]->spilled_bytes = (spilled_bytes + i) / sharers.size();
  }
}

// Where a second phase has merged the tables of the first, a group that several tasks met is still one group.
void count_groups_once(StageSnapshot& stage) {
  HashFigures merged;
  for (const TaskSnapshot& task : stage.tasks) {
    if (task.role != Role::kSource || !task.hash) continue;
    add(merged, *task.hash);
    if (task.exchange) merged.groups -= task.exchange->rows;
  }
  if (merged.groups == 0) return;
  stage.hash->groups = merged.groups;
  stage.hash->capacity = merged.capacity;
}

}  // namespace

IoFigures& IoFigures::operator+=(const IoFigures& other) {
  metadata_bytes += other.metadata_bytes;
  materialize_bytes += other.materialize_bytes;
  count_bytes += other.count_bytes;
  bytes_decompressed += other.bytes_decompressed;
  requests += other.requests;
  row_groups_scanned += other.row_groups_scanned;
  row_groups_pruned += other.row_groups_pruned;
  return *this;
}

Totals::Totals(std::vector<Stage> stages, WallClock::time_point start)
    : stages_(std::move(stages)), start_(start), skipped_(stages_.size()) {}

Figures Totals::read_station(TaskMeter& meter, size_t station, std::span<const uint64_t> retained) {
  StepMeter& step = meter.at(station);
  StageSnapshot& stage = stages_[meter.stations()[station].stage].outline;
  Figures figures = {
      .rows_out = step.rows_out, .bytes_out = step.bytes_out, .exchange = step.exchange, .io = step.io};
  if (stage.rows_in) figures.rows_in = step.rows_in;
  if (stage.materialized_bytes) figures.materialized_bytes = step.materialized_bytes;
  if (meter.has_cpu_time()) figures.cpu_seconds = step.cpu_seconds;
  if (step.hash) {
    figures.hash = step.hash->figures();
    figures.peak_bytes += figures.hash->bytes;
  }
  if (step.held.is_used()) {
    figures.retained = {retained.empty() ? 0 : retained[station], step.held.peak_bytes()};
    figures.peak_bytes += step.held.peak_bytes();
  }

  if (!step.verdicts.empty()) stage.row_groups = std::move(step.verdicts);
  for (const auto& [group, skipped] : step.skipped) {
    const auto [entry, is_new] = skipped_[stage.id].try_emplace(group, skipped);
    if (!is_new) entry->second.rows += skipped.rows;
  }
  return figures;
}

void Totals::add_task(TaskMeter& meter, size_t pipeline, size_t index, std::span<const uint64_t> retained) {
  for (size_t i = 0; i < meter.stations().size(); ++i) {
    const Station& station = meter.stations()[i];
    Stage& stage = stages_[station.stage];
    TaskSnapshot task = {read_station(meter, i, retained), station.role, pipeline, index};
    if (stage.relays_rows && station.role == Role::kSink) {
      task.rows_out = meter.at(i).rows_in;
      task.bytes_out = meter.at(i - 1).bytes_out;
      if (task.materialized_bytes) task.materialized_bytes = task.bytes_out;
    } else if (stage.relays_rows && task.rows_in) {
      task.rows_in = task.rows_out;
    }
    if (station.role != Role::kSink && !meter.at(i).finished) stage.outline.thinned = true;
    stage.outline.tasks.push_back(task);
  }
  add_spans(meter, {.pipeline = pipeline, .task = index, .sink = meter.stations().back().stage});
}

void Totals::add_finisher(TaskMeter& meter, size_t index, std::span<const uint64_t> retained) {
  const size_t id = meter.stations().front().stage;
  std::vector<TaskSnapshot*> sinks;
  for (TaskSnapshot& task : stages_[id].outline.tasks) {
    if (task.role == Role::kSink) sinks.push_back(&task);
  }
  if (sinks.empty()) return;
  add_figures(*sinks[index % sinks.size()], read_station(meter, 0, retained));
  add_spans(meter, {.task = index, .sink = id});
}

void Totals::add_spans(const TaskMeter& meter, TimelineSpan task) {
  for (const TaskMeter::Span& span : meter.spans()) {
    task.start_seconds = seconds_between(start_, span.start);
    task.end_seconds = seconds_between(start_, span.end);
    spans_.emplace_back(task, span.worker);
  }
}

// Several tasks may each have skipped a part of one row group.
void Totals::prune_skipped_groups(StageSnapshot& stage) const {
  for (const auto& [group, skipped] : skipped_[stage.id]) {
    const uint64_t times = skipped.rows / skipped.group_rows;
    stage.io->row_groups_scanned -= times;
    stage.io->row_groups_pruned += times;
    if (times == 0 || stage.row_groups.empty()) continue;
    RowGroupVerdict& verdict = stage.row_groups[group];
    verdict.verdict = RowGroupVerdict::Verdict::kPruned;
    verdict.predicate = skipped.predicate;
    verdict.evidence = skipped.evidence;
  }
}

Snapshot Totals::finish() && {
  Snapshot snapshot;
  for (Stage& each : stages_) {
    StageSnapshot& stage = snapshot.stages.emplace_back(std::move(each.outline));
    share_stage_figures(stage.tasks, each.charged_bytes, each.spilled_bytes);
    for (const TaskSnapshot& task : stage.tasks) add_figures(stage, task);
    count_groups_once(stage);
    prune_skipped_groups(stage);
    if (stage.tasks.empty()) stage.thinned = true;
    if (stage.io) snapshot.io += *stage.io;
  }
  snapshot.rows = snapshot.stages.back().rows_out;

  std::ranges::sort(spans_, {}, [](const auto& span) { return span.first.start_seconds; });
  std::unordered_map<std::thread::id, size_t> workers;
  for (auto& [span, thread] : spans_) {
    span.worker = workers.try_emplace(thread, workers.size()).first->second;
    snapshot.timeline.push_back(span);
  }
  return snapshot;
}

}  // namespace rabbet
