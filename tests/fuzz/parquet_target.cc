// The input is a Parquet file. It is read whole, and then in one of the ways that leave parts out. The reader
// ignores the magic at the front, so the first byte chooses the way.
#include "fuzz/harness.h"
#include "fuzz/targets.h"

namespace rabbet::fuzz {
namespace {

// The seeds have a row number and one other column. $1 is a value of that.
constexpr std::array kQueries = {
    "FROM input t(n, x) WHERE x = $1",
    "FROM input t(n, x) WHERE x > $1",
    "FROM input t(n, x) WHERE x IS NULL",
    "FROM input t(n, x) WHERE n::VARCHAR LIKE '%7'",
    "FROM input t(n, x) WHERE n IN (5, 290)",
    "SELECT count(x), min(x), max(x) FROM input t(n, x)",
    "SELECT x, count(*) FROM input t(n, x) GROUP BY x",
    "SET late_materialization = 'on'; FROM input t(n, x) ORDER BY n DESC LIMIT 3",
    "FROM input t(n, x) ORDER BY x LIMIT 3",
    "SELECT x.n, x.tags FROM input t(n, x) WHERE x.n > 0",
    "SET batch_rows = 7; FROM input LIMIT 20 OFFSET 25",
    "SHOW STATS FOR input",
};

// A sound file of a few bytes can hold billions of NULLs.
constexpr int64_t kMaxRows = 50'000;

}  // namespace

void check_parquet(std::string_view input) {
  const char* file = "input.parquet";
  write_file(scratch_folder() / file, input);
  const std::string query = kQueries[take_byte(input) % kQueries.size()];
  Connection connection = connect();
  const auto attempt = [&](const auto& work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      require_fair_blame(error, file);
      return false;
    }
  };

  int64_t rows = 0;
  const auto count = [&] {
    rows = connection.execute("SELECT count(*) FROM input").next()->cell(0, 0).as<int64_t>();
  };
  if (!attempt(count)) return;
  Cell value;
  attempt([&] {
    Result result = connection.execute("FROM input LIMIT " + std::to_string(kMaxRows));
    const std::vector<ResultColumn>& columns = result.columns();
    const bool has_value = columns.size() > 1 && columns[1].type.find_first_of("[(") == std::string::npos;
    while (const std::optional<RowBatch> batch = result.next()) {
      for (size_t column = 0; column < columns.size(); ++column) static_cast<void>(batch->text(column));
      if (has_value) value = batch->cell(batch->size() / 2, 1);
    }
  });
  if (rows > kMaxRows) return;
  Parameters parameters;
  if (query.find('$') != std::string::npos) parameters.positional = {value};
  attempt([&] { rows_as_csv(connection, query, parameters); });
}

}  // namespace rabbet::fuzz
