#include "faults/trials.h"

namespace rabbet::faults {

const char* const kFiles = R"(
  CREATE TABLE t AS
  SELECT i, i % 3 AS g, 'too long to be inline ' || i AS s, [i, NULL] AS l FROM range(8) r(i);
  COPY t TO 't.parquet' (ROW_GROUP_SIZE 4);
  COPY (SELECT i, s FROM t) TO 't.csv.gz';
  COPY (SELECT i, l FROM t) TO 't.jsonl';
  COPY (SELECT i, g FROM t) TO 'p' (FORMAT parquet, PARTITION_BY g, FILENAME_PATTERN '{i}'))";

const std::vector<Trial>& all_trials() {
  static const std::string kTable =
      "CREATE TABLE t AS SELECT i, i % 3 AS g, 'too long to be inline ' || i AS s FROM range(8) r(i);";
  static const std::string kSpilled = kTable + "SET force_spilling = on";
  static const std::vector<Trial> kTrials = {
      {"parquet", "SELECT s[-1], l FROM 't.parquet' WHERE i > 5", "6,[6, NULL];7,[7, NULL];"},
      {"fetch", "SELECT s[-1] FROM (SELECT i, s FROM 't.parquet' ORDER BY i DESC LIMIT 1)", "7;",
       "SET late_materialization = on"},
      {"folder", "SELECT sum(i) FROM 'p' WHERE g > 0", "19;"},
      {"csv", "SELECT sum(i), max(s)[-1] FROM 't.csv.gz'", "28,7;"},
      {"json", "SELECT sum(l[1]) FROM 't.jsonl'", "28;"},
      {"aggregate", "SELECT median(i), mode(g) FROM t GROUP BY ROLLUP (g) HAVING count(s) = 2", "3.5,2;",
       kTable},
      {"hash_join", "SELECT count(b.s) FROM t a FULL JOIN t b ON a.i = b.i + 5", "8;", kTable},
      {"range_join", "SELECT count(*) FROM t a JOIN range(3) b(n) ON i < n", "3;", kTable},
      {"window", "SELECT median(i) OVER (ORDER BY s ROWS 2 PRECEDING) FROM t ORDER BY 1 OFFSET 7", "6.0;",
       kTable},
      {"unnest", "SELECT unnest([n, 3]) FROM (VALUES (1)) v(n) UNION ALL SELECT 4 LIMIT 2 OFFSET 1", "3;4;"},
      {"sample", "SELECT count(*) FROM t USING SAMPLE 3 ROWS", "3;", kTable},
      {"recursion", "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT 3 - n FROM r) FROM r", "1;2;"},
      {"spilled_aggregate", "SELECT max(n) FROM (SELECT count(*) AS n FROM t GROUP BY s)", "1;", kSpilled},
      {"spilled_join", "SELECT count(*) FROM t JOIN t b USING (s)", "8;", kSpilled},
      {"spilled_sort", "SELECT i FROM t ORDER BY s OFFSET 7", "7;", kSpilled},
      {"spilled_window", "SELECT i FROM t QUALIFY sum(i) OVER (PARTITION BY g) = i + 2", "5;", kSpilled},
      {"spilled_cte", "WITH c AS MATERIALIZED (FROM t WHERE i = 1) SELECT g FROM c UNION ALL SELECT i FROM c",
       "1;1;", kSpilled},
      {"measured", "SELECT max(i) FROM t", "7;", kTable + "SET profile = on"},
      {"create", "CREATE TABLE u AS FROM t", "t;u;", kTable, "SHOW TABLES"},
      {"insert", "INSERT INTO t FROM t", "16;", kTable, "SELECT count(*) FROM t"},
      {"analyze", "ANALYZE 't.parquet' COLUMNS g", ""},
      {"copy_parquet", "COPY (SELECT 7 AS i, 'a' AS s) TO 'out/t.parquet'", "7,a;", "",
       "FROM 'out/t.parquet'"},
      {"copy_over", "COPY (SELECT 7 AS i) TO 'out/t.csv.zst'", "7;", "COPY (SELECT 1) TO 'out/t.csv.zst'",
       "FROM 'out/t.csv.zst'"},
      {"copy_folder", "COPY (SELECT 7 AS i, 1 AS g) TO 'out/p' (FORMAT json, PARTITION_BY g)", "7,1;", "",
       "FROM 'out/p'"},
  };
  return kTrials;
}

}  // namespace rabbet::faults
