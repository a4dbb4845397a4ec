// Queries that are too large to write down: wide ones bind, and ones that multiply or nest without end are
// refused.
#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "rabbet/database.h"

namespace rabbet {
namespace {

using std::to_string;

std::string repeat(int count, const std::string& separator, const std::function<std::string(int)>& part) {
  std::string text;
  for (int i = 0; i < count; ++i) text += (i == 0 ? "" : separator) + part(i);
  return text;
}

int64_t number_from(const std::string& sql) {
  return Database().connect().execute(sql).next().value().cell(0, 0).as<int64_t>();
}

int64_t width_of(const std::string& query) {
  return number_from("SELECT count(*) FROM (DESCRIBE " + query + ")");
}

testing::AssertionResult is_refused(const std::string& sql, const std::string& reason) {
  try {
    Database().connect().execute(sql).next();
  } catch (const Error& error) {
    if (error.message().find(reason) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << error.message();
  }
  return testing::AssertionFailure() << "it was accepted";
}

TEST(BinderLimits, TenThousandColumnsBindInEveryClause) {
  const std::string wide =
      "(SELECT " + repeat(10'000, ",", [](int i) { return "1 AS c" + to_string(i); }) + ")";
  EXPECT_EQ(width_of("SELECT *, count(*) FROM " + wide + " GROUP BY ALL ORDER BY ALL"), 10'001);
  EXPECT_EQ(width_of("SELECT sum(sum(COLUMNS(*))) OVER () FROM " + wide), 10'000);
  EXPECT_EQ(width_of("SELECT unnest([COLUMNS(*)]) FROM " + wide), 10'000);
  EXPECT_EQ(width_of("FROM " + wide + " NATURAL JOIN " + wide), 10'000);
}

TEST(BinderLimits, LongListsRun) {
  const auto select = [](int i) { return "SELECT " + to_string(i); };
  EXPECT_EQ(number_from("SELECT count(*) FROM (" + repeat(1000, " UNION ", select) + ")"), 1000);
  const auto even = [](int i) { return to_string(2 * i); };
  EXPECT_EQ(number_from("SELECT count(*) FROM range(10) WHERE range IN (" + repeat(100'000, ",", even) + ")"),
            5);
  const auto test = [](int i) { return "range * range = " + to_string(i) + " + range"; };
  EXPECT_EQ(number_from("SELECT count(*) FROM range(200) WHERE " + repeat(10'000, " OR ", test)), 101);
}

TEST(BinderLimits, EachStatementOfAScriptHasALongestLength) {
  const std::string half = "/*" + std::string(size_t{8} << 20, ' ') + "*/";
  EXPECT_EQ(number_from("SELECT " + half + " 1; SELECT " + half + " 2"), 2);
  EXPECT_TRUE(is_refused("SELECT " + half + half + " 1", "limit of 16.0 MiB"));
  EXPECT_TRUE(is_refused("SELECT ';'" + half + half + "; SELECT 1", "limit of 16.0 MiB"));
}

// `steps` CTEs, each of which makes `body` of the one before, called t.
std::string chain(int steps, const std::string& body) {
  const auto step = [&](int i) {
    return "c" + to_string(i + 1) + " AS (SELECT " + body + " FROM c" + to_string(i) + " t)";
  };
  return "WITH c0 AS (SELECT 1 AS x), " + repeat(steps, ",", step) + " FROM c" + to_string(steps);
}

TEST(BinderLimits, ColumnsAndTypesCannotGrowWithoutBound) {
  EXPECT_TRUE(is_refused(chain(9, repeat(400, ",", [](int) { return "*"; })), "limit of 100000 columns"));
  EXPECT_TRUE(is_refused(chain(40, "{a: x, b: x} AS x"), "limit of 100000 fields"));
  EXPECT_TRUE(
      is_refused(chain(40, std::string(50, '[') + "x" + std::string(50, ']') + " AS x"), "1000 levels"));
}

TEST(BinderLimits, PathsThatDoubleWithEachStepAreNotAllFollowed) {
  const auto count_after = [](const std::string& first, const std::string& before, const std::string& after) {
    const auto step = [&](int i) {
      const std::string input = "c" + to_string(i);
      return "c" + to_string(i + 1) + " AS (" + before + input +
             (after.ends_with(' ') ? after + input : after) + ")";
    };
    return number_from("WITH c0 AS (" + first + "), " + repeat(40, ",", step) +
                       " SELECT count(DISTINCT x) FROM c40 JOIN range(3) ON x = range WHERE x + 1 > 0");
  };
  const std::string zero = "SELECT range AS x FROM range(1)";
  EXPECT_EQ(count_after(zero, "SELECT x + x AS x FROM ", " WHERE x < 1"), 1);
  EXPECT_EQ(count_after(zero, "FROM ", " NATURAL JOIN "), 1);
  EXPECT_EQ(count_after(zero, "FROM ", " UNION FROM "), 1);
  const std::string choice = "SELECT CASE WHEN x > 5 THEN x WHEN x < 0 THEN x ELSE 0 END AS x FROM ";
  EXPECT_EQ(count_after(zero, choice, " GROUP BY 1"), 1);
  EXPECT_EQ(count_after("SELECT range AS x FROM range(9) NATURAL JOIN range(9) b", choice, ""), 1);
  const auto pivot = [](int) { return "SELECT #1 AS x FROM (PIVOT ("; };
  EXPECT_TRUE(is_refused(repeat(40, "", pivot) + zero + repeat(40, "", [](int) { return ") ON x)"; }),
                         "100000 times"));
}

TEST(BinderLimits, CountsThatAShortTextCanMultiplyHaveLimits) {
  const auto number = [](int i) { return "range + " + to_string(i); };
  EXPECT_TRUE(is_refused("SELECT 1 FROM range(1) GROUP BY CUBE(" + repeat(13, ",", number) + ")", "4096"));
  EXPECT_TRUE(is_refused("SELECT $65536", "65535"));
  EXPECT_TRUE(is_refused("PIVOT range(100001) ON range", "100000 columns"));
  EXPECT_TRUE(is_refused("SELECT levenshtein(repeat('a', 9000), repeat('b', 9000))", "too long"));
}

TEST(BinderLimits, AnOperandThatIsMentionedTwiceIsNotCopied) {
  const std::string nested = repeat(100, "", [](int) { return "nullif("; }) + "range" +
                             repeat(100, "", [](int i) { return ", " + to_string(i) + ")"; });
  EXPECT_EQ(number_from("SELECT count(" + nested + ") FROM range(103)"), 3);
  EXPECT_EQ(
      number_from("SELECT count(*) FROM (SELECT " + nested + " FROM range(103) GROUP BY " + nested + ")"), 4);
}

TEST(BinderLimits, ACteThatIsReadTwiceIsNotCopied) {
  const auto doubled = [](int i) {
    return "c" + to_string(i + 1) + " AS (SELECT a.x FROM c" + to_string(i) + " a, c" + to_string(i) + " b)";
  };
  EXPECT_EQ(number_from("WITH c0 AS (SELECT 7 AS x), " + repeat(100, ",", doubled) + " FROM c100"), 7);
}

TEST(BinderLimits, AliasesAndMacrosCannotMultiplyWithoutBound) {
  const auto alias = [](int i) {
    return "a" + to_string(i) + " + a" + to_string(i) + " AS a" + to_string(i + 1);
  };
  EXPECT_TRUE(is_refused("SELECT range AS a0, " + repeat(60, ",", alias) + " FROM range(2)", "too large"));
  const auto macro = [](int i) {
    return "CREATE MACRO m" + to_string(i + 1) + "() AS m" + to_string(i) + "() + m" + to_string(i) + "();";
  };
  EXPECT_TRUE(is_refused("CREATE MACRO m0() AS 1;" + repeat(20, "", macro) + "SELECT m20()", "100000 times"));
}

TEST(BinderLimits, DefinitionsCannotNestWithoutBound) {
  EXPECT_TRUE(is_refused(
      "CREATE VIEW v AS SELECT 1; CREATE VIEW w AS FROM v; CREATE OR REPLACE VIEW v AS FROM w; FROM v",
      "nested too deeply"));
  const auto cte = [](int i) { return "c" + to_string(i + 1) + " AS (FROM c" + to_string(i) + ")"; };
  EXPECT_TRUE(
      is_refused("WITH c0 AS (SELECT 1), " + repeat(1500, ",", cte) + " FROM c1500", "nested too deeply"));
  const auto subquery = [](int i) { return "(SELECT " + to_string(i) + ")"; };
  EXPECT_TRUE(is_refused("SELECT " + repeat(2500, ",", subquery), "2000 steps"));
}

}  // namespace
}  // namespace rabbet
