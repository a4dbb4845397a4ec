// Results through Arrow's C interfaces, checked against the layouts that its specification gives.
#include <gtest/gtest.h>

#include <utility>

#include "function/cast.h"
#include "rabbet/database.h"
#include "vector/arrow/import.h"
#include "vector/value.h"

namespace rabbet {
namespace {

// The first batch of a query, which outlives all that it came from.
struct Exported {
  explicit Exported(const std::string& sql) {
    Result result = Database().connect().execute(sql);
    result.export_arrow_schema(schema);
    result.next().value().export_arrow(array);
  }
  Exported(const Exported&) = delete;
  Exported& operator=(const Exported&) = delete;
  ~Exported() {
    schema.release(&schema);
    array.release(&array);
  }

  ArrowSchema schema{};
  ArrowArray array{};
};

template <typename T>
std::vector<T> contents(const ArrowArray& array, size_t buffer, size_t count) {
  const auto* values = static_cast<const T*>(array.buffers[buffer]);
  return {values, values + count};
}

template <typename T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

TEST(Arrow, FixedWidthValuesHaveTheirTypesWidth) {
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {"(-2)::TINYINT", "c", bytes_of<int8_t>(-2)},
      {"65535::USMALLINT", "S", bytes_of<uint16_t>(65535)},
      {"4294967295::UINTEGER", "I", bytes_of(UINT32_MAX)},
      {"(-2)::BIGINT", "l", bytes_of<int64_t>(-2)},
      {"18446744073709551615::UBIGINT", "L", bytes_of(UINT64_MAX)},
      {"-1.25", "d:3,2", bytes_of<__int128>(-125)},
      {"0.5::FLOAT", "f", bytes_of(0.5F)},
      {"DATE '1970-01-03'", "tdD", bytes_of<int32_t>(2)},
      {"TIMESTAMPTZ '1970-01-01 00:00:01+00'", "tsu:UTC", bytes_of<int64_t>(1'000'000)},
      {"INTERVAL '1 month 2 days 3 microseconds'", "tin",
       bytes_of(1) + bytes_of(2) + bytes_of<int64_t>(3000)},
      {"'30313233-3435-3637-3839-616263646566'::UUID", "w:16", "0123456789abcdef"},
  };
  for (const auto& [sql, format, bytes] : cases) {
    const Exported exported("SELECT " + sql);
    EXPECT_EQ(exported.schema.children[0]->format, format);
    EXPECT_EQ(std::string(static_cast<const char*>(exported.array.children[0]->buffers[1]), bytes.size()),
              bytes)
        << sql;
  }
}

TEST(Arrow, BooleansAndValidityAreBits) {
  const Exported exported("SELECT CASE WHEN range <> 9 THEN range % 3 = 0 END FROM range(16)");
  const ArrowArray& column = *exported.array.children[0];
  EXPECT_EQ(column.null_count, 1);
  EXPECT_EQ(contents<uint16_t>(column, 0, 1)[0], 0b1111'1101'1111'1111);
  EXPECT_EQ(contents<uint16_t>(column, 1, 1)[0] & ~(1 << 9), 0b1001'0000'0100'1001);
}

TEST(Arrow, ListsAndStringsLieEndToEnd) {
  const Exported exported(
      "SELECT l FROM (VALUES (['longer than twelve', NULL]), (['dropped']), (NULL), (['b'])) t(l) "
      "WHERE l IS DISTINCT FROM ['dropped']");
  const ArrowArray& lists = *exported.array.children[0];
  const ArrowArray& strings = *lists.children[0];
  EXPECT_EQ(contents<int32_t>(lists, 1, 4), (std::vector{0, 2, 2, 3}));
  EXPECT_EQ(contents<int32_t>(strings, 1, 4), (std::vector{0, 18, 18, 19}));
  EXPECT_EQ(std::string(static_cast<const char*>(strings.buffers[2]), 19), "longer than twelveb");
}

TEST(Arrow, TheKeysOfAMapAreNotNullable) {
  const Exported exported("SELECT MAP {'a': 1} AS m");
  const ArrowSchema& map = *exported.schema.children[0];
  EXPECT_STREQ(map.name, "m");
  EXPECT_STREQ(map.format, "+m");
  EXPECT_EQ(map.children[0]->children[0]->flags, 0);
  EXPECT_EQ(map.children[0]->children[1]->flags, ARROW_FLAG_NULLABLE);
}

TEST(Arrow, AChildCanBeMovedOut) {
  ArrowArray child = std::exchange(*Exported("SELECT 7").array.children[0], {});
  EXPECT_EQ(contents<int32_t>(child, 1, 1)[0], 7);
  child.release(&child);
}

TEST(Arrow, AStreamEndsOrReportsItsError) {
  Connection connection = Database().connect();
  ArrowArrayStream stream;
  ArrowArray array;
  connection.execute("FROM range(10000)").export_arrow_stream(stream);
  int64_t rows = 0;
  for (; stream.get_next(&stream, &array) == 0 && array.release != nullptr; array.release(&array)) {
    rows += array.length;
  }
  EXPECT_EQ(rows, 10000);
  stream.release(&stream);

  connection.execute("SELECT range::TINYINT FROM range(200)").export_arrow_stream(stream);
  EXPECT_NE(stream.get_next(&stream, &array), 0);
  EXPECT_TRUE(std::string_view(stream.get_last_error(&stream)).starts_with("Conversion error"));
  stream.release(&stream);
}

std::vector<std::string> described_cells(Result result) {
  std::vector<std::string> cells;
  for (const ResultColumn& column : result.columns()) cells.push_back(column.name + " " + column.type);
  while (const auto batch = result.next()) {
    for (size_t row = 0; row < batch->size(); ++row) {
      for (size_t i = 0; i < result.columns().size(); ++i) {
        cells.emplace_back(batch->text(i)[row].value_or("NULL"));
      }
    }
  }
  return cells;
}

std::string every_type(int rows) {
  return R"(
      SELECT n > 4, (-n)::TINYINT, n::USMALLINT, (n + 4294967000)::UINTEGER, (18446744073709551615 - n)::UBIGINT,
             (n / 8)::DECIMAL(20, 3), n::FLOAT, n / 3, repeat('é', n), repeat('a', n)::BLOB, n::VARCHAR::JSON,
             md5(n::VARCHAR)::UUID, DATE '2020-01-01' + n, TIME '10:00:00' + to_seconds(n),
             make_timestamp(n)::TIMESTAMP_NS, to_timestamp(n), to_months(n) + to_microseconds(n), range(n),
             {'a': n, 'b': [{'c': n::VARCHAR}]}, MAP {'k': n}, n::HUGEINT << 100, NULL
      FROM (SELECT nullif(range % 11, 3)::INTEGER AS n FROM range()" +
         std::to_string(rows) + "))";
}

TEST(Arrow, EveryTypeSurvivesTheRoundTrip) {
  const std::string sql = every_type(11);
  Connection connection = Database({.settings = {.batch_rows = 4}}).connect();
  ArrowArrayStream stream;
  connection.execute(sql).export_arrow_stream(stream);
  connection.import_arrow("Copied", stream);
  stream.release(&stream);
  EXPECT_EQ(described_cells(connection.execute("FROM temp.copied")),
            described_cells(connection.execute(sql)));
}

// The batches are long enough for some of their rows to be shared, and the last are copied.
TEST(Arrow, ARegisteredStreamIsScannedAgainAndByManyThreads) {
  Connection producer = Database({.settings = {.batch_rows = 70}}).connect();
  const std::vector<std::string> expected = described_cells(producer.execute(every_type(100)));
  for (const ArrowReading reading : {ArrowReading::kAtOnce, ArrowReading::kOnDemand}) {
    Connection connection = Database({.settings = {.threads = 3, .batch_rows = 3}}).connect();
    ArrowArrayStream stream;
    producer.execute(every_type(100)).export_arrow_stream(stream);
    connection.register_arrow("t", stream, reading);
    EXPECT_EQ(stream.release, nullptr);
    EXPECT_EQ(described_cells(connection.execute("FROM t")), expected);
    Result again = connection.execute("FROM t");
    connection.execute("DROP TABLE t");
    EXPECT_EQ(described_cells(std::move(again)), expected);
  }
}

TEST(Arrow, AStreamThatAQueryNamesOnceIsScannedOnce) {
  Connection producer = Database().connect();
  Connection connection = Database({.settings = {.memory_limit_bytes = 8 << 20}}).connect();
  for (const char* sql : {"SELECT sum(n) FROM (SELECT k, count(i) AS n FROM t GROUP BY k LIMIT 10)",
                          "WITH c AS (FROM t) SELECT count(*) FROM (FROM c WHERE i % 2 = 0 UNION ALL FROM c "
                          "WHERE i % 2 = 1)"}) {
    ArrowArrayStream stream;
    producer.execute("SELECT i, i % 3 AS k FROM range(150000) r(i)").export_arrow_stream(stream);
    connection.register_arrow("t", stream, ArrowReading::kOnDemand);
    EXPECT_EQ(described_cells(connection.execute(sql)).back(), "150000") << sql;
  }
}

TEST(Arrow, SourcesAreAskedOnlyForTheColumnsThatAreRead) {
  Connection producer = Database().connect();
  Connection connection = Database({.settings = {.threads = 3, .batch_rows = 4}}).connect();
  const Exported both("SELECT 1::BIGINT AS a, 2::BIGINT AS b");
  std::vector<size_t> asked;
  const auto open = [&](std::span<const size_t> columns, ArrowArrayStream& out) {
    asked.insert(asked.end(), columns.begin(), columns.end());
    producer.execute("FROM range(100)").export_arrow_stream(out);
  };
  connection.register_arrow("scans", {.schema = &both.schema, .open = open});
  // The stream's record batches are the values of a struct.
  const Exported records("SELECT {'range': 1::BIGINT}");
  std::vector<ArrowColumnSource> columns;
  for (const size_t column : {2, 3}) {
    columns.push_back({"c" + std::to_string(column), records.schema.children[0],
                       [=](ArrowArrayStream& out) { open({&column, 1}, out); }});
  }
  connection.register_arrow("held", 100, columns);
  for (int run = 0; run < 2; ++run) {
    for (const char* sql : {"SELECT max(b) FROM scans", "SELECT max(c3.range) FROM held"}) {
      EXPECT_EQ(connection.execute(sql).next()->cell(0, 0).as<int64_t>(), 99);
    }
  }
  EXPECT_EQ(asked, (std::vector<size_t>{1, 3, 1}));

  connection.register_arrow("held", 101, columns);
  EXPECT_THROW(connection.execute("FROM held").next(), Error);
}

// The cells of the rows after the first, of three, in an array that the engine would not have made.
std::string imported(const char* format, std::vector<const void*> buffers,
                     ArrowSchema* entries_schema = nullptr, ArrowArray* entries = nullptr) {
  const ArrowSchema schema{.format = format, .dictionary = entries_schema};
  const ArrowArray array{.length = 2,
                         .null_count = -1,
                         .offset = 1,
                         .n_buffers = static_cast<int64_t>(buffers.size()),
                         .buffers = buffers.data(),
                         .dictionary = entries};
  const Vector vector = ArrowImporter(schema).read(array, nullptr, 0, 2);
  return spell(vector.value(0)) + "|" + spell(vector.value(1));
}

TEST(Arrow, OtherLayoutsAreImported) {
  const uint8_t last_is_null = 0b011;
  const int64_t longs[] = {0, 1, 3, 6};
  const int64_t extremes[] = {0, 86'400'000, INT64_MAX};
  EXPECT_EQ(imported("U", {nullptr, longs, "abcdef"}), "bc|def");
  EXPECT_EQ(imported("w:2", {nullptr, "abcdef"}), "cd|ef");
  EXPECT_EQ(imported("d:5,2,64", {nullptr, longs}), "0.01|0.03");
  EXPECT_EQ(imported("tDs", {nullptr, longs}), "00:00:01|00:00:03");
  EXPECT_EQ(imported("tsm:Asia/Tokyo", {&last_is_null, extremes}), "1970-01-02 00:00:00+00|NULL");
  EXPECT_EQ(imported("tdm", {&last_is_null, extremes}), "1970-01-02|NULL");

  const uint32_t views[] = {0, 0, 0, 0, 1, 'x', 0, 0, 13, 0, 0, 2};
  const int64_t sizes[] = {15};
  EXPECT_EQ(imported("vu", {nullptr, views, "..thirteen long", sizes}), "x|thirteen long");

  const Exported words("SELECT unnest(['a', 'b'])");
  EXPECT_EQ(imported("l", {&last_is_null, longs}, words.schema.children[0], words.array.children[0]),
            "b|NULL");
  EXPECT_THROW(imported("l", {nullptr, longs}, words.schema.children[0], words.array.children[0]), Error);
  EXPECT_THROW(imported("tdm", {nullptr, extremes}), Error);
  EXPECT_THROW(imported("U", {nullptr, longs, "a\xFF\xFFxyz"}), Error);
  EXPECT_THROW(imported("d:50,2,256", {nullptr, longs}), Error);
}

}  // namespace
}  // namespace rabbet
