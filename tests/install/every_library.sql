-- Uses each library that Rabbet loads for local files. Every column of the result is true.
CREATE TABLE t AS SELECT i * 7919 % 1000 AS i FROM range(1000) t(i);
COPY t TO 'gzip.parquet' (COMPRESSION gzip);
COPY t TO 'lz4.parquet' (COMPRESSION lz4);
COPY t TO 'snappy.parquet' (COMPRESSION snappy);
COPY t TO 'zstd.parquet' (COMPRESSION zstd);
COPY t TO 't.csv.gz';
SELECT
  (SELECT sum(i) FROM '*.parquet') = 5 * 499500 AS codecs,
  (SELECT median(i) FROM 't.csv.gz') = 499.5 AS gzip_and_sorting,
  (SELECT word FROM read_csv('korean.csv', encoding = 'euc-kr', header = true)) = '한글' AS iconv,
  regexp_matches('xABab', '(?i)(ab){2}$') AS re2,
  upper('é') = 'É' AS unicode,
  format('{:.2f}', 1.5::DOUBLE) = '1.50' AS fmt,
  sha256('a') LIKE 'ca978112%' AS digests,
  json_extract_string('{"a": "b"}', '$.a') = 'b' AS json,
  timezone('Asia/Kathmandu', TIMESTAMPTZ '2024-01-01 00:00Z') = TIMESTAMP '2024-01-01 05:45' AS time_zones;
