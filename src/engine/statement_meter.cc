#include "engine/statement_meter.h"

#include <algorithm>

#include "base/url_keys.h"
#include "catalog/files/file_set.h"
#include "engine/session.h"
#include "engine/statement_state.h"
#include "engine/unread_tables.h"
#include "exec/execution_meter.h"
#include "expr/build.h"
#include "observe/counted_source.h"
#include "observe/plan_report.h"
#include "observe/write_meter.h"
#include "optimize/estimator.h"
#include "plan/walk.h"

namespace rabbet {
namespace {

std::string source_of_estimate(const PlanNode& node, const Estimator& estimator) {
  if (node.as<Join>() == nullptr) return estimator.evidence(node).text();
  // A join was estimated while its keys were still among its conditions.
  Join join = *node.as<Join>();
  for (const JoinKey& key : join.keys) {
    join.conditions.push_back(make_compare(CompareOp::kEqual, key.left, key.right));
  }
  const PlanNode* left = node.inputs[0].get();
  return estimator.match(join, {&left, 1}, *node.inputs[1]).evidence.text();
}

void estimate_below(PlanNode& node, Estimator& estimator, bool names_sources) {
  for (const PlanPtr& input : node.inputs) estimate_below(*input, estimator, names_sources);
  if (!node.estimated_rows) estimator.annotate_node(node);
  if (names_sources) node.estimate_source = source_of_estimate(node, estimator);
}

// The optimiser estimates only where a choice depends on it. The rest is done after the run, so that
// measuring changes neither the plan nor what operators decide from its estimates.
void complete_estimates(PlanNode& root, bool names_sources) try {
  // A server would send bytes for them that the query's accounts do not show.
  const auto is_remote = [](const ScannedFiles& scan) { return scan.table->files().is_remote(); };
  if (std::ranges::any_of(scanned_files(root), is_remote)) return;
  Estimator estimator(root, /*sample=*/true);
  estimate_below(root, estimator, names_sources);
} catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  // A sample can meet a damaged page that the query did not, which must not fail it. Estimates stay absent.
}

}  // namespace

std::vector<ScannedFiles> scanned_files(const PlanNode& root) {
  std::vector<ScannedFiles> tables;
  for_each_node(root, [&](const PlanNode& node) {
    const auto* scan = node.as<Scan>();
    auto table = scan != nullptr ? std::dynamic_pointer_cast<const FileTable>(scan->table) : nullptr;
    if (table) tables.push_back({scan->name, std::move(table)});
  });
  return tables;
}

IoFigures take_metadata_reads(const std::vector<ScannedFiles>& tables) {
  IoFigures reads;
  for (const ScannedFiles& scan : tables) reads += scan.table->files().metadata_reads().take();
  return reads;
}

StatementMeter::StatementMeter(Settings settings, std::string sql)
    : settings_(std::move(settings)), sql_(std::move(sql)) {}

StatementMeter::~StatementMeter() = default;

ExecutionMeter& StatementMeter::add_query(std::shared_ptr<const PhysicalPlan> plan,
                                          const std::vector<Scan>& bound_scans,
                                          const std::vector<TablePtr>& answered,
                                          const IoFigures& planning_reads) {
  io_ += planning_reads;
  writer_.reset();
  std::vector<ScannedFiles> seen = scanned_files(*plan->query.root);
  for (const Scan& scan : bound_scans) {
    const auto table = std::dynamic_pointer_cast<const FileTable>(scan.table);
    if (!table || table->row_groups() == 0 || std::ranges::count(seen, table, &ScannedFiles::table) > 0)
      continue;
    seen.push_back({scan.name, table});
    // No predicate ruled those out: they are counted from the footer, as a wholly matching row group is.
    const bool is_answered = std::ranges::count(answered, scan.table) > 0;
    (is_answered ? io_.row_groups_scanned : io_.row_groups_pruned) += table->row_groups();
    if (!is_answered) unread_tables_.push_back({scan.name, table->row_groups()});
    if (settings_.instrumentation.group_predicate) {
      std::ranges::move(verdicts_on_unread(scan, is_answered), std::back_inserter(unread_groups_));
    }
  }
  return *queries_.emplace_back(
      std::make_unique<ExecutionMeter>(std::move(plan), settings_.instrumentation.group_predicate));
}

WriteMeter& StatementMeter::add_writer() { return *(writer_ = std::make_unique<WriteMeter>()); }

std::shared_ptr<const Snapshot> StatementMeter::finish(bool complete, std::optional<uint64_t> total_rows) {
  if (snapshot_) return snapshot_;
  const double elapsed_seconds = seconds_between(start_, WallClock::now());
  Snapshot snapshot = take_snapshot();
  snapshot.sql = without_keys(sql_);
  snapshot.complete = complete;
  snapshot.total_rows = total_rows;
  snapshot.elapsed_seconds = elapsed_seconds;
  snapshot_ = std::make_shared<const Snapshot>(std::move(snapshot));
  print_reports();
  return snapshot_;
}

std::string StatementMeter::finish_as_plan() {
  names_sources_ = true;
  const Snapshot& snapshot = *finish(/*complete=*/true);
  const PhysicalPlan& plan = shown_plan();
  const StageOutlines outlines(plan);
  std::vector<std::string> sources(snapshot.stages.size());
  for (const Stage& stage : plan.stages) {
    if (stage.node != nullptr) sources[outlines.id_of(stage.id)] = stage.node->estimate_source;
  }
  return plan_report(snapshot, sources);
}

const PhysicalPlan& StatementMeter::shown_plan() const {
  // A query without columns only surveys a file, and may begin after the query that it serves.
  const auto gives_columns = [](const auto& query) { return !query->plan().query.output.empty(); };
  const auto found = std::find_if(queries_.rbegin(), queries_.rend(), gives_columns);
  return (found != queries_.rend() ? *found : queries_.back())->plan();
}

Snapshot StatementMeter::take_snapshot() const {
  Snapshot snapshot;
  snapshot.io = io_;
  if (queries_.empty()) return snapshot;
  const PhysicalPlan& shown = shown_plan();
  PlanNode& root = *shown.query.root;
  const std::vector<ScannedFiles> tables = scanned_files(root);
  IoFigures io = io_;
  io += take_metadata_reads(tables);
  if (settings_.optimizer && (settings_.profile || settings_.instrumentation.operators))
    complete_estimates(root, names_sources_);
  for (const auto& query : queries_) {
    Snapshot part = query->take_snapshot(start_);
    io += part.io;
    if (&query->plan() == &shown) snapshot = std::move(part);
  }
  snapshot.io = io;
  snapshot.estimate_bytes = take_metadata_reads(tables).metadata_bytes;
  snapshot.unread_tables = unread_tables_;
  snapshot.stages.back().row_groups = unread_groups_;
  if (writer_) writer_->add_stage(snapshot);
  return snapshot;
}

void StatementMeter::print_reports() const {
  const Instrumentation& reports = settings_.instrumentation;
  if (!settings_.print_report || !reports.any()) return;
  // A statement that cannot be bound may have surveyed a file first, which is not the query that was asked.
  if (snapshot_->stages.empty() || (!snapshot_->complete && shown_plan().query.output.empty())) {
    if (reports.io && snapshot_->io.bytes_read() > 0) settings_.print_report(io_report(*snapshot_));
    return;
  }
  settings_.print_report((reports.operators ? operators_report(*snapshot_) : "") +
                         (reports.group_predicate ? group_predicate_report(*snapshot_) : "") +
                         (reports.io ? io_report(*snapshot_) : ""));
}

std::shared_ptr<StatementMeter> make_statement_meter(const Statement::State& statement,
                                                     const Settings& settings) {
  const auto* explain = statement.syntax.as<ast::Explain>();
  const bool profiles = settings.profile || (explain != nullptr && explain->analyze);
  if (!profiles && !settings.instrumentation.any()) return nullptr;
  Settings measuring = settings;
  measuring.profile = profiles;
  const SourceSpan span = statement.syntax.span;
  return std::make_shared<StatementMeter>(std::move(measuring),
                                          statement.source.sql->substr(span.begin, span.end - span.begin));
}

}  // namespace rabbet
