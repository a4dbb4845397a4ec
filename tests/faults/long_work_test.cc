// Work that would go on for hours, or for ever, stops when it is interrupted. In place of a clock, the
// interrupt comes with a check so late that only the long loop can get to it. A loop without checks hangs.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include "faults/rig.h"

namespace rabbet::faults {
namespace {

void expect_to_stop(const std::string& sql, size_t checks_before, size_t threads) {
  SCOPED_TRACE(sql);
  const Trial trial = {.sql = sql};
  Rig rig(trial, threads);
  const Rig::Outcome outcome = rig.run({Call::kCheck, checks_before});
  ASSERT_TRUE(outcome.error);
  EXPECT_EQ(outcome.error->kind(), ErrorKind::kInterrupted) << outcome.error->what();
  EXPECT_EQ(rig.used_bytes(), 0);
  EXPECT_EQ(Rig::files(), "{}");
}

TEST(LongWork, EndlessQueriesStop) {
  for (const char* sql : {
           "SELECT max(range % 1000003) FROM range(9000000000000000000)",
           "FROM range(9000000000000000000) WHERE hash(range) = 1",
           "SELECT count(*) FROM range(1000000000) a(i) JOIN range(500) b(i) ON xor(a.i, b.i) < 0",
           "FROM range(1000000000) a(i) SEMI JOIN range(500) b(i) ON xor(a.i, b.i) < 0",
           "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT 3 - n FROM r) SELECT sum(n) FROM r",
           "CREATE TABLE t AS FROM range(9000000000000000000) WHERE hash(range) = 1",
           "COPY (FROM range(9000000000000000000)) TO 'out/t.parquet'",
       }) {
    for (const size_t threads : {1, 3}) expect_to_stop(sql, 3000, threads);
  }
}

// Each of these makes no more than a few hundred checks outside the loop that it is about.
TEST(LongWork, OneHugeValueStops) {
  expect_to_stop("SELECT levenshtein(repeat('a', 8000), repeat('b', 8000 + range)) FROM range(1)", 500, 1);
  expect_to_stop("SELECT jaro_similarity(repeat('a', 8000), repeat('b', 8000 + range)) FROM range(1)", 500,
                 1);
  expect_to_stop("SELECT regexp_matches(repeat('a', 300) || range, '(?i)(1|22)+3') FROM range(4000)", 2000,
                 1);
}

TEST(LongWork, PlanningStops) {
  std::string sql = "EXPLAIN FROM range(9) t0";
  for (int table = 1; table < 60; ++table) {
    sql += " JOIN range(9) t" + std::to_string(table) + " ON t0.range + 1 = t" + std::to_string(table) +
           ".range";
  }
  expect_to_stop(sql, 2000, 1);
}

TEST(LongWork, WaitingForAPipeStops) {
  Rig::enter_folder();
  ASSERT_EQ(mkfifo("pipe.csv", S_IRUSR | S_IWUSR), 0);
  expect_to_stop("FROM 'pipe.csv'", 20, 1);
  expect_to_stop("COPY (SELECT 1) TO 'pipe.csv'", 40, 1);
  // This reader never reads.
  const int reader = open("pipe.csv", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  expect_to_stop("COPY (SELECT repeat('a', 200000)) TO 'pipe.csv'", 120, 1);
  close(reader);
}

}  // namespace
}  // namespace rabbet::faults
