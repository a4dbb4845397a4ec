/* Statements that stay long in one place. In the table `t`, `i` and `k` are unique, `g` has a thousand
   values and `s` is long text. */

-- sort
SELECT * FROM t ORDER BY s OFFSET 1000000000

-- top-N of half the rows
SELECT max(s) FROM (SELECT s FROM t ORDER BY s LIMIT 2000000)

-- hash join
SELECT count(*), max(b.s) FROM t a JOIN t b USING (k)

-- join on repeated keys
SELECT count(*), max(xor(a.k, b.k)) FROM t a JOIN t b ON a.i // 2 = b.i // 2

-- range join
SELECT count(*) FROM t a ASOF JOIN t b ON a.k > b.k

-- range join on text
SELECT count(*) FROM (FROM t LIMIT 1000) a ASOF JOIN (FROM t WHERE i % 4 = 0) b ON a.s > b.s

-- join without matches
SELECT count(*) FROM range(20000) a(i) JOIN range(20000) b(i) ON xor(a.i, b.i) < 0

-- many groups
SELECT max(n) FROM (SELECT s, count(*) AS n FROM t GROUP BY s)

-- quantiles of one group
SELECT median(s), quantile_cont(k, [0.1, 0.9]), mad(i) FROM t

-- one huge list
SELECT len(list_distinct(list_sort(list(k)))), length(string_agg(s ORDER BY k)) FROM t

-- mode of one group
SELECT mode(s), entropy(k) FROM t

-- windows over one partition
SELECT max(m), max(d), max(r) FROM (
  SELECT median(k) OVER w AS m, count(DISTINCT g) OVER w AS d, max(s) OVER w AS r
  FROM t WHERE i % 4 = 0 WINDOW w AS (ORDER BY k ROWS 100000 PRECEDING))

-- spilled sort and join
SET memory_limit = '200MB';
SELECT a.s FROM t a JOIN t b USING (s) ORDER BY b.k OFFSET 1000000000

-- recursion
WITH RECURSIVE r(n) AS (SELECT k FROM t UNION SELECT n // 2 FROM r WHERE n % 16 = 0) SELECT count(*) FROM r

-- huge values
SELECT length(repeat('ab', 100000000 + i)), len(range(30000000 + i)) FROM range(1) r(i)

-- costly function
SELECT sum(levenshtein(repeat(s, 20), repeat(k::VARCHAR, 40))) FROM t WHERE i < 1000

-- table in memory
CREATE TEMP TABLE copied AS FROM t; ANALYZE copied ALL COLUMNS; DROP TABLE copied

-- copy
COPY t TO 'copied.parquet' (COMPRESSION zstd); COPY t TO 'copied.csv'; SELECT max(s) FROM 'copied.csv'
