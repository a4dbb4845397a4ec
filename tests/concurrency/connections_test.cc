// Many connections on one database. These tests find most under ThreadSanitizer.
#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <latch>
#include <thread>

#include "rabbet/database.h"

namespace rabbet {
namespace {

constexpr const char* kEndless = "SELECT max(range % 1000003) FROM range(9000000000000000000)";

// Joins, groups and sorts. Its answer is 1999.
constexpr const char* kBusy =
    "SELECT max(k) FROM (SELECT k, rank() OVER (ORDER BY count(*), k) AS place FROM "
    "range(6000) a(i) JOIN (SELECT range AS i, range % 2000 AS k FROM range(6000)) USING (i) GROUP BY k) "
    "WHERE place > 5";

int64_t number_from(Result result) { return result.next().value().cell(0, 0).as<int64_t>(); }

// Calls `work(connection, number)` on so many threads at once.
template <typename Work>
void on_connections(const Database& database, int count, const Work& work) {
  std::latch start(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int number = 0; number < count; ++number) {
    threads.emplace_back([&, number] {
      Connection connection = database.connect();
      start.arrive_and_wait();
      EXPECT_NO_THROW(work(connection, number));
    });
  }
}

// A table of nearly the whole budget fits only if all else has been returned.
void expect_all_memory_back(const Database& database) {
  Connection connection = database.connect();
  connection.set("memory_limit", "64KB");
  EXPECT_NO_THROW(connection.execute("CREATE TEMP TABLE filler AS FROM range(10000)"));
}

TEST(Connections, QueryWhileSettingsChange) {
  const Database database({.settings = {.threads = 3, .batch_rows = 100}});
  on_connections(database, 5, [](Connection& connection, int number) {
    connection.set("profile", number == 1 ? "on" : "off");
    connection.set("scheduler", number == 2 ? "single" : "threaded");
    for (int round = 0; round < 4; ++round) {
      connection.execute("SET threads = " + std::to_string(1 + (number + round) % 4));
      connection.set("memory_limit", std::to_string(100 + round) + "MB");
      EXPECT_EQ(number_from(connection.execute(kBusy)), 1999);
    }
  });
  expect_all_memory_back(database);
}

TEST(Connections, SeeOnlyWholeInsertsAndLoseNone) {
  const Database database({.settings = {.threads = 3, .batch_rows = 16}});
  database.connect().execute("CREATE TABLE log (n BIGINT); CREATE VIEW shown AS FROM log");
  on_connections(database, 4, [](Connection& connection, int number) {
    const std::string own = "own_" + std::to_string(number);
    for (int round = 0; round < 10; ++round) {
      connection.execute("CREATE TABLE " + own + " AS FROM range(100); INSERT INTO log FROM " + own +
                         "; DROP TABLE " + own + "; CREATE OR REPLACE VIEW shown AS FROM log; ANALYZE log");
      EXPECT_EQ(number_from(connection.execute("SELECT count(*) % 100 FROM shown WHERE n >= 0")), 0);
    }
  });
  EXPECT_EQ(number_from(database.connect().execute("SELECT count(*) FROM log")), 4000);
}

TEST(Connections, ReadAFileThatOthersRead) {
  const std::string folder = testing::TempDir() + "rabbet_connections_" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  const Database database(
      {.data_folder = folder, .settings = {.threads = 3}, .state_folder = folder + "/.state"});
  database.connect().execute("COPY (SELECT range AS i, i % 7 AS g FROM range(3000)) TO '" + folder +
                             "/facts' (FORMAT parquet, PARTITION_BY g, ROW_GROUP_SIZE 100)");
  on_connections(database, 4, [&](Connection& connection, int number) {
    const std::string copy = "'" + folder + "/.copy" + std::to_string(number) + ".csv'";
    for (int round = 0; round < 3; ++round) {
      connection.execute("ANALYZE facts; COPY (FROM facts WHERE i < 2000) TO " + copy);
      EXPECT_EQ(number_from(connection.execute("SELECT count(*) FROM facts JOIN " + copy + " USING (i)")),
                2000);
    }
  });
  std::filesystem::remove_all(folder);
}

TEST(Connections, ShareOneStatementAndOneConnection) {
  const Database database({.settings = {.threads = 3, .batch_rows = 64}});
  Connection shared = database.connect();
  const Statement statement = shared.prepare("SELECT count(DISTINCT range % ?) FROM range(2000)");
  on_connections(database, 4, [&](Connection& /*own*/, int number) {
    for (int64_t round = 1; round <= 5; ++round) {
      shared.set("partitions", std::to_string(number));
      EXPECT_EQ(number_from(statement.execute({.positional = {{round + number}}})), round + number);
    }
  });
}

TEST(Connections, AnEndlessQueryHoldsUpNoOtherAndAloneIsInterrupted) {
  for (const size_t threads : {1, 3}) {
    const Database database({.settings = {.threads = threads}});
    Connection endless = database.connect();
    Result result = endless.execute(kEndless);
    {
      const std::jthread reader([&] { EXPECT_THROW(result.next(), Error); });
      Connection other = database.connect();
      EXPECT_EQ(number_from(other.execute(kBusy)), 1999);
      Result started = other.execute(kBusy);
      endless.interrupt();
      EXPECT_EQ(number_from(std::move(started)), 1999);
    }
    expect_all_memory_back(database);
  }
}

TEST(Connections, WorkAfterInterruptsAtAnyMoment) {
  const Database database({.settings = {.threads = 3, .batch_rows = 100}});
  on_connections(database, 3, [](Connection& connection, int number) {
    connection.set("force_spilling", number == 0 ? "on" : "off");
    for (int round = 0; round < 8; ++round) {
      const std::jthread interrupter([&] {
        for (int turns = 0; turns < 4 * round * round; ++turns) std::this_thread::yield();
        connection.interrupt();
      });
      try {
        EXPECT_EQ(number_from(connection.execute(kBusy)), 1999);
      } catch (const Error& error) {
        EXPECT_EQ(error.kind(), ErrorKind::kInterrupted) << error.what();
      }
    }
    EXPECT_EQ(number_from(connection.execute(kBusy)), 1999);
  });
  expect_all_memory_back(database);
}

TEST(Connections, ResultsMayBeDroppedEarlyOrOutliveTheDatabase) {
  std::vector<std::optional<Result>> kept(4);
  on_connections(Database({.settings = {.threads = 3, .batch_rows = 10}}), 4,
                 [&](Connection& connection, int number) {
                   for (int batches = 0; batches < 6; ++batches) {
                     static_cast<void>(connection.execute(kBusy));
                     kept[number] = connection.execute("FROM range(1000000000000)");
                     for (int batch = 0; batch < batches; ++batch) kept[number]->next();
                   }
                 });
  // Whichever thread is last ends the database.
  std::vector<std::jthread> readers;
  readers.reserve(kept.size());
  for (std::optional<Result>& result : kept) {
    readers.emplace_back([&] { EXPECT_EQ(number_from(*std::exchange(result, std::nullopt)), 50); });
  }
}

TEST(Connections, AllFinishWhenEachAloneWouldFillTheBudget) {
  const Database database({.settings = {.threads = 2, .memory_limit_bytes = size_t{16} << 20}});
  database.connect().execute(
      "CREATE VIEW t AS SELECT range AS i, repeat('x', 200) || (range * 7919 % 60000) AS s FROM "
      "range(60000)");
  const char* const queries[] = {
      "SELECT count(*) FROM (SELECT s, count(*) AS n FROM t GROUP BY s) WHERE n = 1",
      "SELECT count(*) FROM t JOIN t b USING (s) WHERE t.i = b.i + 0",
      "SELECT count(s) FROM (SELECT s FROM t ORDER BY s OFFSET 0)",
      "SELECT count(*) FROM (SELECT max(s) OVER (PARTITION BY i % 500) AS m FROM t) WHERE m > 'x'",
  };
  on_connections(database, 6, [&](Connection& connection, int number) {
    EXPECT_EQ(number_from(connection.execute(queries[number % 4])), 60000);
  });
  expect_all_memory_back(database);
}

}  // namespace
}  // namespace rabbet
