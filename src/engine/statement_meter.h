#pragma once

#include <memory>
#include <string>
#include <vector>

#include "observe/clocks.h"
#include "plan/node.h"
#include "rabbet/settings.h"
#include "rabbet/snapshot.h"
#include "rabbet/statement.h"

namespace rabbet {

class ExecutionMeter;
class FileTable;
struct PhysicalPlan;
struct WriteMeter;

struct ScannedFiles {
  std::string name;
  std::shared_ptr<const FileTable> table;
};

// The table of each scan that reads files.
std::vector<ScannedFiles> scanned_files(const PlanNode& root);
// What they have read for the planner since this was last asked.
IoFigures take_metadata_reads(const std::vector<ScannedFiles>& tables);

// Measures one run of a statement, from when it is made. The statement may run several queries, as PIVOT
// does to find its columns: the snapshot has the stages of the last, and the reads of all. Use from one
// thread at a time.
class StatementMeter {
 public:
  StatementMeter(Settings settings, std::string sql);
  StatementMeter(const StatementMeter&) = delete;
  StatementMeter& operator=(const StatementMeter&) = delete;
  ~StatementMeter();

  // `bound_scans` are the query's `scans_with_conditions`, and `answered` the tables whose statistics took
  // the place of a scan. The result lives as long as this.
  ExecutionMeter& add_query(std::shared_ptr<const PhysicalPlan> plan, const std::vector<Scan>& bound_scans,
                            const std::vector<TablePtr>& answered, const IoFigures& planning_reads);
  // Those that belong to no query.
  void add_reads(const IoFigures& reads) { io_ += reads; }

  // For a writer that takes the rows of the latest query. The result lives until the next query is added.
  WriteMeter& add_writer();

  // Once all its queries have stopped. The first call prints the reports that the settings ask for.
  std::shared_ptr<const Snapshot> finish(bool complete, std::optional<uint64_t> total_rows = std::nullopt);
  // The same for a query that ran to its end, giving the text of EXPLAIN ANALYZE.
  std::string finish_as_plan();
  [[nodiscard]] bool is_finished() const { return snapshot_ != nullptr; }

 private:
  [[nodiscard]] const PhysicalPlan& shown_plan() const;  // Requires a query.
  [[nodiscard]] Snapshot take_snapshot() const;
  void print_reports() const;

  Settings settings_;
  std::string sql_;
  WallClock::time_point start_ = WallClock::now();
  IoFigures io_;  // What no task counts.
  std::vector<UnreadTable> unread_tables_;
  std::vector<RowGroupVerdict> unread_groups_;
  bool names_sources_ = false;
  std::vector<std::unique_ptr<ExecutionMeter>> queries_;
  std::unique_ptr<WriteMeter> writer_;
  std::shared_ptr<const Snapshot> snapshot_;
};

// Null unless `settings` or EXPLAIN ANALYZE ask for measurement.
std::shared_ptr<StatementMeter> make_statement_meter(const Statement::State& statement,
                                                     const Settings& settings);

}  // namespace rabbet
