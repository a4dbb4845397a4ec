#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "engine/session.h"
#include "exec/execution.h"
#include "optimize/optimizer.h"
#include "plan/bind/binder.h"

namespace rabbet {

class StatementMeter;
struct WriteContext;

// A query under way.
class RunningQuery {
 public:
  // `meter` may be null.
  RunningQuery(std::shared_ptr<Session> session, const Settings& settings,
               std::shared_ptr<const PhysicalPlan> plan, ExecutionMeter* meter);
  RunningQuery(const RunningQuery&) = delete;
  RunningQuery& operator=(const RunningQuery&) = delete;

  // At least one row, without a selection; or nothing at the end. `arrow` is as in Execution.
  std::optional<Batch> next(std::shared_ptr<const ArrowBuffers>* arrow = nullptr);
  // Once it has given the end, and if the query was made to count them: its rows without the outermost limit.
  [[nodiscard]] std::optional<uint64_t> total_rows() const;
  // Runs on, and keeps the rows for `next`, until they take `max_bytes`. Returns whether the query has ended.
  bool read_ahead(size_t max_bytes);
  // As in Execution.
  void stop() { execution_.stop(); }
  void lay_out_for_arrow() { execution_.lay_out_for_arrow(); }
  // For a writer that takes the rest of the rows, and shares the query's threads.
  WriteContext for_writing();

 private:
  std::shared_ptr<Session> session_;
  std::shared_ptr<Scheduler> scheduler_;
  size_t tasks_;
  Execution execution_;
  uint64_t rows_given_ = 0;
  bool has_ended_ = false;
  std::deque<Batch> ahead_;
};

// What one run of one statement sees: the names, settings and time of the moment when it began.
class StatementContext {
 public:
  // A `meter` measures the queries that the statement starts, and outlives them.
  StatementContext(std::shared_ptr<Session> session, Settings settings, std::vector<Value> parameters,
                   StatementMeter* meter = nullptr);
  // Under the connection's own settings.
  StatementContext(const std::shared_ptr<Session>& session, std::vector<Value> parameters)
      : StatementContext(session, session->settings(), std::move(parameters)) {}
  StatementContext(const StatementContext&) = delete;
  StatementContext& operator=(const StatementContext&) = delete;

  [[nodiscard]] Session& session() const { return *session_; }
  [[nodiscard]] StatementMeter* meter() const { return meter_; }  // May be null.
  [[nodiscard]] bool wants_total() const { return settings_.total; }
  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  [[nodiscard]] const BindEnvironment& environment() const { return environment_; }

  // Binds a query whose rows are the result, which counts them all if the settings ask for a total.
  [[nodiscard]] Query bind_result(const ast::Query& syntax) const;

  [[nodiscard]] OptimizerOptions optimizer_options() const;
  // Optimises a bound query and starts it. It may outlive the context.
  [[nodiscard]] std::unique_ptr<RunningQuery> start(Query query) const {
    return start(std::move(query), meter_);
  }
  // The same under another meter, or none.
  [[nodiscard]] std::unique_ptr<RunningQuery> start(Query query, StatementMeter* meter) const;

 private:
  [[nodiscard]] std::vector<std::vector<Value>> fetch_rows(Query query) const;

  std::shared_ptr<Session> session_;
  StatementMeter* meter_;
  Settings settings_;
  Catalog catalog_;
  std::vector<Value> parameters_;
  BindEnvironment environment_;
};

// The names and types of a query's result.
std::vector<Field> fields_of(const Query& query);

}  // namespace rabbet
