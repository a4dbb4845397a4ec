# Writes the files that the docs' examples read, in the working folder. Its argument is the rabbet program.
mkdir warehouse logs
"$1" <<'SQL'
CREATE TABLE trips AS
SELECT i AS id, ['Lima', 'Oslo', 'Pune'][i * i % 7 % 3 + 1] AS city, (i * 37 % 240 / 2)::DOUBLE AS fare,
       year(pickup) AS year, month(pickup) AS month, pickup
FROM (SELECT i, TIMESTAMP '2023-11-01' + to_minutes(15 * i) AS pickup FROM range(10000) t(i));
COPY trips TO 'trips.parquet';
COPY trips TO 'trips.csv';
COPY trips TO 'trips' (FORMAT parquet, PARTITION_BY (year, month));
COPY trips TO 'warehouse/trips.parquet';
COPY (FROM (VALUES ('Lima', 'PE'), ('Oslo', 'NO'), ('Pune', 'IN')) t(name, country)) TO 'warehouse/cities.parquet';

CREATE TABLE logs AS
SELECT ['info', 'error'][i % 2 + 1] AS level, 'web' || i % 5 AS host, [200, 500][i % 2 + 1] AS status
FROM range(1000) t(i);
COPY logs TO 'logs/monday.parquet';
COPY logs TO 'logs/monday.jsonl';

COPY (SELECT i % 40 AS customer_id, i % 9 AS amount FROM range(9000) t(i)) TO 'sales.csv';
COPY (SELECT i % 10 AS k, i AS y FROM range(20) t(i)) TO 'warehouse/a.parquet';
COPY (SELECT i % 5 AS k, i AS y FROM range(20) t(i)) TO 'warehouse/b.parquet';
SQL
printf 'town;zip\nAgawam;01001\n' > export.txt
echo 'SELECT city, count(*) FROM trips GROUP BY city' > report.sql
