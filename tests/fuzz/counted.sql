-- The table of the statistics target and of its seeds.
SELECT nullif(range, 7) AS n, 'w' || range % 5 AS word, range % 3 = 0 AS flag, (range / 4)::DECIMAL(20, 2) AS amount,
  range / 9 AS ratio, DATE '2024-01-01' + range::INTEGER % 4 AS day, INTERVAL (range % 2) DAY AS span
FROM range(12)
