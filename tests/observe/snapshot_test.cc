// Snapshots as a program that embeds the library gets them.
#include "rabbet/snapshot.h"

#include <gtest/gtest.h>

#include <thread>

#include "engine/statement_context.h"
#include "exec/execution_meter.h"
#include "observe/findings.h"
#include "rabbet/database.h"
#include "sql/parser.h"

namespace rabbet {
namespace {

const StageSnapshot& stage_named(const Snapshot& snapshot, std::string_view name) {
  return snapshot.stages.at(std::ranges::find(snapshot.stages, name, &StageSnapshot::name) -
                            snapshot.stages.begin());
}

void read_all(Result& result) {
  while (result.next()) {
  }
}

TEST(Snapshot, OnePlanRunsMeasuredAndUnmeasuredAtOnce) {
  const StatementContext context(std::make_shared<Session>(std::make_shared<Instance>(DatabaseOptions())),
                                 {});
  Query query = bind_query(*parse_query("SELECT i % 1000, count(*) FROM range(60000) t(i) GROUP BY 1"),
                           context.environment());
  optimize(query, {});
  const auto plan = plan_pipelines(std::move(query));
  const auto pool = MemoryPool::make_root(1 << 30);
  const auto threads = make_thread_pool(4);
  std::vector<std::jthread> runs;
  for (size_t run = 0; run < 4; ++run) {
    runs.emplace_back([&, is_measured = run % 2 == 0] {
      ExecutionMeter meter(plan, false);
      Execution execution(plan, {.tasks = 4, .batch_rows = 100, .partitions = 4},
                          make_threaded_scheduler(threads), *pool, is_measured ? &meter : nullptr);
      size_t rows = 0;
      while (const auto batch = execution.next()) rows += batch->rows;
      EXPECT_EQ(rows, 1000);
      if (!is_measured) return;
      execution.stop();
      const Snapshot snapshot = meter.take_snapshot(WallClock::now());
      EXPECT_EQ(stage_named(snapshot, "scan").rows_out, 60000);
      EXPECT_EQ(stage_named(snapshot, "aggregate").rows_in, 60000);
      EXPECT_EQ(stage_named(snapshot, "aggregate").hash->groups, 1000);
      EXPECT_EQ(snapshot.rows, 1000);
    });
  }
}

TEST(Snapshot, SettingsChooseTheReportsAndWhereTheyGo) {
  std::vector<std::string> printed;
  Settings settings;
  settings.print_report = [&](std::string_view text) { printed.emplace_back(text); };
  Connection connection = Database({.settings = settings}).connect();
  EXPECT_EQ(connection.execute("FROM range(5)").snapshot(), nullptr);

  connection.set("profile", "on");
  Result quiet = connection.execute("FROM range(5)");
  read_all(quiet);
  EXPECT_EQ(quiet.snapshot()->rows, 5);
  EXPECT_EQ(quiet.snapshot()->sql, "FROM range(5)");
  EXPECT_FALSE(quiet.next());
  EXPECT_TRUE(printed.empty());

  connection.set("instrumentation", "io, operators");
  EXPECT_EQ(connection.settings().get("instrumentation"), "operators,io");
  Result created = connection.execute("CREATE TABLE t AS FROM range(7)");
  const auto snapshot = created.snapshot();
  EXPECT_EQ(snapshot->rows, 7);
  EXPECT_EQ(printed, std::vector{operators_report(*snapshot) + io_report(*snapshot)});
}

TEST(Snapshot, OfAnUnfinishedQueryStopsItAndShowsWhatItHolds) {
  Connection connection = Database({.settings = {.single_scheduler = true, .profile = true}}).connect();
  // The numbers need 64 bits, and the sort keeps 8 bytes for each.
  Result result = connection.execute("SELECT i FROM range(10000000000, 10000400000) t(i) ORDER BY i DESC");
  ASSERT_TRUE(result.next());
  const auto snapshot = result.snapshot();
  EXPECT_FALSE(snapshot->complete);
  EXPECT_EQ(stage_named(*snapshot, "sort").retained->bytes, 8 * 400'000);
  EXPECT_EQ(stage_named(*snapshot, "result").retained->bytes, 8 * (snapshot->rows - 4096));
  EXPECT_THROW(result.next(), Error);
  EXPECT_EQ(result.snapshot(), snapshot);
}

TEST(Snapshot, CanBeTakenWhileWorkersRunARecursion) {
  Connection connection = Database({.settings = {.threads = 4, .profile = true}}).connect();
  Result result = connection.execute(
      "WITH RECURSIVE r(i) AS (FROM range(20000) UNION ALL SELECT i + 1 FROM r GROUP BY i) FROM r");
  uint64_t rows = 0;
  while (rows < 70'000) rows += result.next()->size();
  EXPECT_GE(result.snapshot()->rows, rows);
}

StageSnapshot stage_with(size_t id, double estimate, const std::vector<uint64_t>& task_rows) {
  StageSnapshot stage;
  stage.id = id;
  stage.name = "filter";
  stage.estimated_rows = estimate;
  for (const uint64_t rows : task_rows) {
    stage.tasks.emplace_back().rows_out = rows;
    stage.rows_out += rows;
  }
  return stage;
}

TEST(Findings, TellSkewFromABadEstimate) {
  Snapshot snapshot = {.stages = {stage_with(0, 4, {4, 0, 0, 0}),
                                  stage_with(1, 8000, {5000, 1000, 1000, 1000}),
                                  stage_with(2, 100, {500, 500, 500, 500}), stage_with(3, 1e6, {5, 5})}};
  snapshot.stages[3].thinned = true;
  EXPECT_EQ(worst_skew(snapshot).text, "in [1] filter, one of 4 tasks had 5000 rows, 2.5x the mean");
  EXPECT_EQ(worst_misestimate(snapshot).text,
            "[2] filter gave 2000 rows, and the estimate of 100 was 20.0x too low");
  snapshot.stages[3].thinned = false;
  EXPECT_EQ(worst_misestimate(snapshot).stage, 3);
}

TEST(Snapshot, ShowsNoCpuTimeWhereThePlatformGivesNone) {
  const Snapshot snapshot = {.stages = {stage_with(0, 4, {4})}};
  EXPECT_NE(to_json(snapshot).find("\"cpu_seconds\": null"), std::string::npos);
  EXPECT_NE(to_html(snapshot).find("does not measure CPU time"), std::string::npos);
}

}  // namespace
}  // namespace rabbet
