#include "exec/execution.h"

#include <gtest/gtest.h>

#include <thread>

#include "engine/statement_context.h"
#include "sql/parser.h"

namespace rabbet {
namespace {

std::shared_ptr<const PhysicalPlan> prepare(std::string_view sql) {
  const StatementContext context(std::make_shared<Session>(std::make_shared<Instance>(DatabaseOptions())),
                                 {});
  Query query = bind_query(*parse_query(sql), context.environment());
  optimize(query, {});
  return plan_pipelines(std::move(query));
}

TEST(Execution, OnePlanRunsManyTimesAtOnceAndReturnsItsMemory) {
  const auto plan = prepare(
      "SELECT a.i % 1000 AS k, count(*) FROM range(20000) a(i) JOIN range(0, 20000, 2) b(i) USING (i) "
      "GROUP BY k ORDER BY k DESC LIMIT 1");
  const auto pool = MemoryPool::make_root(1 << 30);
  const auto threads = make_thread_pool(3);
  std::vector<std::jthread> runs;
  for (size_t run = 0; run < 4; ++run) {
    runs.emplace_back([&, run] {
      const ExecutionOptions options{.tasks = run + 1, .batch_rows = 100 * (run + 1), .partitions = run};
      Execution execution(plan, options,
                          run == 0 ? make_single_scheduler() : make_threaded_scheduler(threads), *pool);
      const std::optional<Batch> top = execution.next();
      ASSERT_TRUE(top);
      EXPECT_TRUE(top->columns[0].value(0).as_integer() == 998);
      EXPECT_TRUE(top->columns[1].value(0).as_integer() == 20);
      EXPECT_FALSE(execution.next());
    });
  }
  runs.clear();
  EXPECT_GT(pool->peak_bytes(), 0);
  EXPECT_EQ(pool->used_bytes(), 0);
}

TEST(Execution, ResultStreamsAndCanBeAbandoned) {
  const auto pool = MemoryPool::make_root(1 << 20);
  Execution execution(prepare("FROM range(1000000000000)"), {.tasks = 4},
                      make_threaded_scheduler(make_thread_pool(4)), *pool);
  for (int64_t expected = 0; expected < 500'000;) {
    const std::optional<Batch> batch = execution.next();
    ASSERT_TRUE(batch->columns[0].value(0).as_integer() == expected);
    expected += static_cast<int64_t>(batch->rows);
  }
}

}  // namespace
}  // namespace rabbet
