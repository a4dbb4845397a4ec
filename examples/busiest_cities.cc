// Writes a Parquet file of trips, and prints the cities with the most fares above 40.
#include <iostream>

#include "rabbet/database.h"

int main() {
  try {
    rabbet::Connection connection = rabbet::Database({.settings = {.threads = 2}}).connect();
    connection.execute(R"(
        COPY (SELECT ['Lima', 'Oslo', 'Pune'][i * i % 7 % 3 + 1] AS city, i % 50 AS fare FROM range(10000) t(i))
        TO 'trips.parquet')");

    const rabbet::Statement busiest = connection.prepare(
        "SELECT city, count(*) AS trips FROM 'trips.parquet' WHERE fare > ? GROUP BY city ORDER BY trips "
        "DESC");
    rabbet::Result result = busiest.execute({.positional = {{int64_t{40}}}});
    while (const auto batch = result.next()) {
      for (size_t row = 0; row < batch->size(); ++row) {
        std::cout << batch->cell(row, 0).as<std::string>() << ' ' << batch->cell(row, 1).as<int64_t>()
                  << '\n';
      }
    }
  } catch (const rabbet::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
