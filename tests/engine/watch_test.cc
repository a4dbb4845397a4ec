// What a statement's watcher hears, and what it can stop.
#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "rabbet/database.h"

namespace rabbet {
namespace {

const std::string kEndless = "SELECT sum(hash(range)) AS n FROM range(1_000_000_000_000)";

TEST(Watch, StopsEachKindOfStatementFromTheCallingThread) {
  const std::string statements[] = {kEndless, "CREATE TABLE u AS " + kEndless, "INSERT INTO t " + kEndless,
                                    "EXPLAIN ANALYZE " + kEndless, kEndless + "; SELECT 1"};
  for (const bool is_single : {false, true}) {
    Connection connection = Database({.settings = {.threads = 2, .single_scheduler = is_single}}).connect();
    connection.execute("CREATE TABLE t (n HUGEINT)");
    Result bystander = connection.execute("FROM range(10)");
    for (const std::string& sql : statements) {
      std::vector<std::thread::id> callers;
      const RunOptions options{.watch = [&](const StatementProgress&) {
        callers.push_back(std::this_thread::get_id());
        return false;
      }};
      try {
        connection.execute(sql, {}, options).next();
        ADD_FAILURE() << sql;
      } catch (const Error& error) {
        EXPECT_EQ(error.kind(), ErrorKind::kInterrupted) << sql;
      }
      EXPECT_EQ(callers, std::vector{std::this_thread::get_id()}) << sql;
    }
    EXPECT_EQ(bystander.next()->size(), 10);
  }
}

TEST(Watch, TheShareDoneFollowsTheRowsRead) {
  Connection connection = Database().connect();
  std::vector<double> shares;
  const RunOptions options{.watch = [&](const StatementProgress& progress) {
    shares.push_back(progress.done);
    return true;
  }};
  constexpr size_t kRows = 40'000'000;
  Result result = connection.execute("FROM range(" + std::to_string(kRows) + ")", {}, options);
  size_t rows = 0;
  for (const double share : {0.25, 0.5}) {
    while (static_cast<double>(rows) < share * kRows) rows += result.next()->size();
    std::this_thread::sleep_for(std::chrono::milliseconds(60));
    rows += result.next()->size();
    ASSERT_FALSE(shares.empty());
    EXPECT_NEAR(shares.back(), share, 0.02);
  }
  EXPECT_TRUE(std::ranges::is_sorted(shares));
}

TEST(RunOptions, OverrideTheSettingsOfOneRunAndOutlastClosing) {
  Connection connection = Database().connect();
  const Statement statement = connection.prepare("FROM range(7) LIMIT 2");
  Result counted = statement.execute({}, {.total = true, .profile = true});
  Result plain = statement.execute();
  while (counted.next()) {
  }
  counted.close();
  plain.close();
  EXPECT_EQ(counted.total_rows(), 7);
  EXPECT_NE(counted.snapshot(), nullptr);
  EXPECT_FALSE(counted.next());
  EXPECT_EQ(plain.snapshot(), nullptr);
  EXPECT_THROW(plain.next(), Error);
}

}  // namespace
}  // namespace rabbet
