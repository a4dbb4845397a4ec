"""Writes a Parquet file of trips, and prints the cities with the most fares above 40."""

import rabbet

db = rabbet.connect(threads=2)
db.sql("""
    COPY (SELECT ['Lima', 'Oslo', 'Pune'][i * i % 7 % 3 + 1] AS city, i % 50 AS fare FROM range(10000) t(i))
    TO 'trips.parquet'""")

busiest = (
    "SELECT city, count(*) AS trips FROM 'trips.parquet' WHERE fare > ? GROUP BY city ORDER BY trips DESC"
)
for city, trips in db.sql(busiest, [40]).fetchall():
    print(city, trips)
