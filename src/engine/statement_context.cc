#include "engine/statement_context.h"

#include <chrono>

#include "catalog/file_tables.h"
#include "catalog/inferred_tables.h"
#include "engine/inference.h"
#include "engine/statement_meter.h"
#include "engine/statistics.h"
#include "engine/unread_tables.h"
#include "exec/scheduler_workers.h"
#include "exec/write/write_rows.h"
#include "plan/total.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

LateMaterialization late_materialization(const Settings& settings) {
  if (settings.late_materialization == Settings::Choice::kAuto) return LateMaterialization::kAuto;
  return settings.late_materialization == Settings::Choice::kOn ? LateMaterialization::kOn
                                                                : LateMaterialization::kOff;
}

ExecutionOptions execution_options(const Settings& settings, const Instance& instance) {
  return {.tasks = settings.threads,
          .batch_rows = settings.batch_rows,
          .partitions = settings.partitions,
          .late_materialization = late_materialization(settings),
          .temp_directory = settings.temp_directory,
          .force_spilling = settings.force_spilling,
          .contender = std::make_shared<Contender>(instance.contenders())};
}

FunctionContext function_context(const Settings& settings) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return {.timezone = settings.timezone,
          .integer_division = settings.integer_division,
          .now_micros = std::chrono::duration_cast<std::chrono::microseconds>(now).count(),
          .seed = static_cast<uint64_t>(now.count())};
}

Catalog statement_catalog(const std::shared_ptr<Session>& session, const Settings& settings) {
  Instance& instance = session->instance();
  FileContext context = {
      .workers = make_workers(instance.thread_pool(), settings.single_scheduler ? 1 : settings.threads),
      .pool = instance.pool().make_child("the reading of files"),
      .temp_directory = settings.temp_directory,
      .timezone = settings.timezone};
  return Catalog({.temporary = session->temporary_schema().snapshot(),
                  .main = instance.schema().snapshot(),
                  .files = instance.files().for_statement(std::move(context), session->confinement()),
                  .inferred = std::make_shared<InferredTables>()});
}

}  // namespace

RunningQuery::RunningQuery(std::shared_ptr<Session> session, const Settings& settings,
                           std::shared_ptr<const PhysicalPlan> plan, ExecutionMeter* meter)
    : session_(std::move(session)),
      scheduler_(settings.single_scheduler ? make_single_scheduler()
                                           : make_threaded_scheduler(session_->instance().thread_pool())),
      tasks_(settings.threads),
      execution_(std::move(plan), execution_options(settings, session_->instance()), scheduler_,
                 session_->instance().pool(), meter) {}

bool RunningQuery::read_ahead(size_t max_bytes) {
  constexpr size_t kBytesPerVector = 256;
  for (size_t bytes = 0; bytes < max_bytes;) {
    const std::optional<Batch> batch = execution_.next();
    if (!batch) return true;
    if (batch->rows == 0) continue;
    for (const Vector& column : ahead_.emplace_back(detach(*batch, nullptr)).columns)
      bytes += kBytesPerVector + estimate_bytes(column);
  }
  return false;
}

std::optional<Batch> RunningQuery::next(std::shared_ptr<const ArrowBuffers>* arrow) {
  if (!ahead_.empty()) {
    Batch batch = std::move(ahead_.front());
    ahead_.pop_front();
    return batch;
  }
  std::optional<Batch> batch = execution_.next(arrow);
  while (batch && batch->rows == 0) batch = execution_.next(arrow);
  rows_given_ += batch ? batch->rows : 0;
  has_ended_ = !batch;
  return batch;
}

WriteContext RunningQuery::for_writing() {
  return {[this] { return next(); }, scheduler_, tasks_, session_->instance().pool().make_child("writing")};
}

// A query without a limit counts nothing, and one with a limit gives no more than it counts.
std::optional<uint64_t> RunningQuery::total_rows() const {
  return has_ended_ ? std::optional(std::max(rows_given_, execution_.counted_rows())) : std::nullopt;
}

StatementContext::StatementContext(std::shared_ptr<Session> session, Settings settings,
                                   std::vector<Value> parameters, StatementMeter* meter)
    : session_(std::move(session)),
      meter_(meter),
      settings_(std::move(settings)),
      catalog_(statement_catalog(session_, settings_)),
      parameters_(std::move(parameters)),
      environment_{.catalog = catalog_,
                   .functions = function_context(settings_),
                   .parameters = parameters_,
                   .run_query = [this](Query query) { return fetch_rows(std::move(query)); }} {}

Query StatementContext::bind_result(const ast::Query& syntax) const {
  Query query = bind_query(syntax, environment_);
  if (settings_.total) count_result_rows(query, syntax.limit_is_percentage);
  return query;
}

OptimizerOptions StatementContext::optimizer_options() const {
  return {.enabled = settings_.optimizer, .late_materialization = late_materialization(settings_)};
}

std::unique_ptr<RunningQuery> StatementContext::start(Query query, StatementMeter* meter) const {
  const std::vector<ScannedFiles> tables = scanned_files(*query.root);
  const std::vector<Scan> bound_scans =
      meter != nullptr ? scans_with_conditions(*query.root) : std::vector<Scan>();
  note_predicate_columns(query, session_->instance().statistics());
  attach_analyses(query, session_->instance().statistics());
  const std::vector<TablePtr> answered = optimize_on_guessed_types(query, *this);
  // Taken in any case, or a later statement that is measured would find them.
  const IoFigures planning_reads = take_metadata_reads(tables);
  const std::shared_ptr<const PhysicalPlan> plan = plan_pipelines(std::move(query));
  return std::make_unique<RunningQuery>(
      session_, settings_, plan,
      meter != nullptr ? &meter->add_query(plan, bound_scans, answered, planning_reads) : nullptr);
}

std::vector<std::vector<Value>> StatementContext::fetch_rows(Query query) const {
  std::vector<std::vector<Value>> rows;
  const auto running = start(std::move(query));
  while (const auto batch = running->next()) {
    for (size_t row = 0; row < batch->rows; ++row) {
      std::vector<Value>& values = rows.emplace_back();
      for (const Vector& column : batch->columns) values.push_back(column.value(row));
    }
  }
  return rows;
}

std::vector<Field> fields_of(const Query& query) {
  std::vector<Field> fields;
  for (const Column& column : query.output) fields.push_back({column.name, column.type});
  return fields;
}

}  // namespace rabbet
