#include "engine/statistics.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>

#include "base/ascii.h"
#include "base/pulse.h"
#include "catalog/files/file_set.h"
#include "catalog/inferred_tables.h"
#include "catalog/statistics/analyze.h"
#include "catalog/statistics/column_figures.h"
#include "engine/statement_meter.h"
#include "exec/scheduler_workers.h"
#include "expr/build.h"
#include "observe/counted_source.h"
#include "plan/predicate_columns.h"
#include "plan/walk.h"
#include "sql/grammar.h"

namespace rabbet {
namespace {

// A table that a statement names.
struct Subject {
  TablePtr owner;
  KnownTable table;
};

// A view will do, if it reads one table.
Subject bind_subject(const ast::Query& syntax, const StatementContext& context) {
  const Query query = bind_query(syntax, context.environment());
  std::vector<const Scan*> scans;
  for_each_node(*query.root, [&](const PlanNode& node) {
    if (const auto* scan = node.as<Scan>()) scans.push_back(scan);
  });
  if (scans.size() == 1) {
    if (auto table = KnownTable::of(*scans[0]->table, scans[0]->name))
      return {scans[0]->table, *std::move(table)};
  }
  throw Error(ErrorKind::kBind,
              "statistics belong to a table in files or in memory, or to a view of just one")
      .at(syntax.span);
}

std::vector<Subject> bind_subjects(const std::vector<ast::QueryPtr>& tables,
                                   const StatementContext& context) {
  std::vector<Subject> subjects;
  for (const ast::QueryPtr& table : tables) subjects.push_back(bind_subject(*table, context));
  if (!tables.empty()) return subjects;
  for (const std::string& name : context.catalog().relation_names()) {
    const Relation relation = context.catalog().relation({&name, 1});
    const bool is_registered =
        !relation.rules && context.catalog().parts().temporary->relations.contains(to_lower(name));
    if (relation.view || is_registered) continue;
    subjects.push_back(bind_subject(ast::select_all_from({.node = ast::NamedTable{{{name}}}}), context));
  }
  return subjects;
}

std::vector<bool> listed_columns(std::span<const ast::Name> names, const KnownTable& table) {
  std::vector<std::string> declared;
  for (const Field& field : table.schema()) declared.push_back(field.name);
  std::vector<bool> listed(declared.size());
  for (const ast::Name& name : names) {
    const auto found =
        std::ranges::find(declared, to_lower(name.text), [](const auto& n) { return to_lower(n); });
    if (found == declared.end()) {
      throw Error(ErrorKind::kBind, "table " + quote(table.name()) + " has no column " + quote(name.text))
          .at(name.span)
          .hint(suggest_closest(name.text, declared));
    }
    listed[found - declared.begin()] = true;
  }
  return listed;
}

std::vector<bool> chosen_columns(const ast::Analyze& statement, const KnownTable& table,
                                 const StatementContext& context) {
  using Tier = ast::Analyze::Tier;
  if (statement.tier == Tier::kListed) return listed_columns(statement.columns, table);
  const bool is_all_by_default =
      context.session().settings().analyze_columns == Settings::AnalyzeColumns::kAll;
  if (statement.tier == Tier::kPredicate || (statement.tier == Tier::kDefault && !is_all_by_default)) {
    return context.session().instance().statistics().predicate_columns(table);
  }
  std::vector<bool> all(table.schema().size(), true);
  return all;
}

size_t checked_size(uint64_t size, size_t most, const std::string& word) {
  if (size <= most) return size;
  throw Error(ErrorKind::kInvalidInput,
              "ANALYZE takes at most " + std::to_string(most) + " " + word + ", not " + std::to_string(size));
}

void analyze_subject(const KnownTable& table, const AnalyzeRequest& request, const StatementContext& context,
                     IoFigures* reads) {
  Instance& instance = context.session().instance();
  const Settings settings = context.session().settings();
  const auto workers = make_workers(instance.thread_pool(), settings.single_scheduler ? 1 : settings.threads);
  const std::string task = "ANALYZE " + table.name();
  const auto share = std::make_shared<std::atomic<double>>(0);
  Pulse::measure_by([share] { return share->load(); });
  const auto report = [&](double done) {
    *share = done;
    check_interrupt();
    instance.show_progress(task, done);
  };
  if (table.files() != nullptr) instance.statistics().create();
  try {
    TableAnalysis analysis =
        analyze_table(table, request, instance.statistics(),
                      {*workers, instance.pool().make_child("ANALYZE"), settings.batch_rows, report, reads});
    analysis.time_micros = context.environment().functions.now_micros;
    instance.statistics().keep_analysis(table, std::move(analysis));
  } catch (...) {
    instance.show_progress(task, 1);
    throw;
  }
  instance.show_progress(task, 1);
}

std::string freshness(const AppliedAnalysis& analysis) {
  if (analysis.agreement() == 1) return "fresh";
  return "stale: " + std::to_string(static_cast<int>(100 * analysis.agreement())) + "% unchanged";
}

// In the order of the columns of SHOW STATS.
std::vector<Value> describe_column(const KnownTable& known, size_t column, bool is_predicate,
                                   const AppliedAnalysis* analysis) {
  const auto count = [](auto value) { return Value::bigint(std::llround(static_cast<double>(value))); };
  const auto source = [](const Figure& figure) {
    return Value::text(std::string(evidence_name(figure.evidence)));
  };
  const Table& table = known.table();
  const ColumnFigures figures = column_figures(table, column, table.statistics(column), analysis);
  const ColumnAnalysis* analyzed = analysis != nullptr ? analysis->column(column) : nullptr;
  const Distribution* spread =
      analyzed != nullptr && analyzed->distribution ? &*analyzed->distribution : nullptr;
  const bool is_counted = analyzed != nullptr && analysis->agreement() == 1;
  return {Value::text(known.name()),
          Value::text(known.schema()[column].name),
          Value::boolean(is_predicate),
          count(is_counted ? analysis->table().rows : table.row_count()),
          count(figures.nulls.value),
          source(figures.nulls),
          count(figures.distinct.value),
          source(figures.distinct),
          count(spread != nullptr ? spread->top_shares.size() : 0),
          count(spread != nullptr ? spread->buckets() : 0),
          Value::text(analyzed != nullptr ? freshness(*analysis) : "not analyzed"),
          analyzed != nullptr ? Value::integer(TypeId::kTimestampTz, analysis->table().time_micros)
                              : Value(TypeId::kTimestampTz)};
}

}  // namespace

void analyze(const ast::Analyze& statement, const StatementContext& context, StatementMeter* meter) {
  AnalyzeRequest request;
  request.top_values =
      checked_size(statement.top_values.value_or(request.top_values), AnalyzeRequest::kMaxTopValues, "TOPN");
  request.buckets =
      checked_size(statement.buckets.value_or(request.buckets), AnalyzeRequest::kMaxBuckets, "BUCKETS");
  // Every name is checked before any table is read.
  const std::vector<Subject> subjects = bind_subjects(statement.tables, context);
  std::vector<AnalyzeRequest> requests(subjects.size(), request);
  for (size_t i = 0; i < subjects.size(); ++i)
    requests[i].chosen = chosen_columns(statement, subjects[i].table, context);
  InferredTables& inferred = *context.catalog().parts().inferred;
  inferred.depend_on(inferred.all_columns());
  for (size_t i = 0; i < subjects.size(); ++i) {
    const KnownTable& table = subjects[i].table;
    IoFigures reads = table.files() != nullptr ? table.files()->metadata_reads().take() : IoFigures();
    analyze_subject(table, requests[i], context, meter != nullptr ? &reads : nullptr);
    if (meter != nullptr) meter->add_reads(reads);
  }
}

Query show_stats(const ast::ShowStats& statement, const StatementContext& context) {
  using enum TypeId;
  static constexpr std::pair<const char*, TypeId> kColumns[] = {
      {"table_name", kVarchar},    {"column_name", kVarchar},     {"is_predicate", kBoolean},
      {"row_count", kBigInt},      {"null_count", kBigInt},       {"null_source", kVarchar},
      {"distinct_count", kBigInt}, {"distinct_source", kVarchar}, {"top_values", kBigInt},
      {"buckets", kBigInt},        {"freshness", kVarchar},       {"analyzed_at", kTimestampTz}};
  Query query;
  for (const auto& [name, type] : kColumns) query.output.push_back(query.columns.make(type, name));
  Values values{.columns = query.output};
  const StatisticsStore& store = context.session().instance().statistics();
  for (const auto& [owner, table] : bind_subjects(statement.tables, context)) {
    const std::vector<bool> predicates = store.predicate_columns(table);
    const std::shared_ptr<const AppliedAnalysis> analysis = store.analysis(table);
    for (size_t column = 0; column < predicates.size(); ++column) {
      check_interrupt();
      std::vector<ExprPtr>& row = values.rows.emplace_back();
      for (Value& value : describe_column(table, column, predicates[column], analysis.get())) {
        row.push_back(make_constant(std::move(value)));
      }
    }
  }
  query.root = make_plan(std::move(values));
  return query;
}

void drop_stats(const ast::DropStats& statement, const StatementContext& context) {
  for (const Subject& subject : bind_subjects(statement.tables, context)) {
    context.session().instance().statistics().forget(subject.table);
  }
}

void keep_setting(std::string_view name, const std::optional<std::string>& value,
                  const StatementContext& context) {
  if (!equals_ignoring_case(name, "analyze_columns")) return;
  Settings checked;
  if (value) checked.set(name, *value);
  context.session().instance().statistics().keep_analyze_columns(value ? std::optional(checked.get(name))
                                                                       : std::nullopt);
}

void attach_analyses(Query& query, const StatisticsStore& store) {
  std::map<const Table*, std::shared_ptr<const AppliedAnalysis>> analyses;
  rewrite_nodes(query.root, [&](PlanPtr& plan) {
    auto* scan = plan->as<Scan>();
    if (scan == nullptr) return;
    const auto [entry, is_new] = analyses.try_emplace(scan->table.get());
    if (const auto table = is_new ? KnownTable::of(*scan->table, scan->name) : std::nullopt) {
      entry->second = store.analysis(*table);
    }
    scan->analysis = entry->second;
  });
}

void note_predicate_columns(const Query& query, const StatisticsStore& store) {
  for (const auto& [scan, columns] : find_predicate_columns(*query.root)) {
    if (const auto table = KnownTable::of(*scan->table, scan->name))
      store.note_predicate_columns(*table, columns);
  }
}

}  // namespace rabbet
