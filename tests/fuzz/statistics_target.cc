// The input is a byte that picks a file of the store and a query, and then what that file holds, which is
// given a valid checksum. Statistics only steer plans, so whatever they say, the query must give its usual
// rows.
#include <vector>

#include "catalog/statistics/record.h"
#include "fuzz/harness.h"
#include "fuzz/targets.h"

namespace rabbet::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::array kQueries = {
    "SELECT count(*) FROM counted a JOIN counted b USING (n) WHERE a.n > 3 AND b.word IN ('w1', 'x')",
    "SELECT count(*) FROM counted a JOIN counted b USING (word) WHERE a.amount < 1.5 AND b.flag AND b.ratio "
    "> 0.2",
    "SELECT flag, count(DISTINCT word) FROM counted WHERE day::VARCHAR > '2024' AND word LIKE 'w%' GROUP BY "
    "ALL ORDER BY ALL",
    "SELECT n FROM counted WHERE n NOT IN (SELECT n FROM counted WHERE span = INTERVAL 1 DAY OR n IS NULL) "
    "ORDER BY n LIMIT 3",
    "SHOW STATS FOR counted; SELECT 1",
};

enum class Place : uint8_t { kAnalysis, kProfile, kFrame };
constexpr uint8_t kPlaces = 3;

// A table that has been analysed, with its store.
struct AnalyzedTable {
  AnalyzedTable() {
    Connection connection = connect(state);
    connection.execute("COPY (" + read_file(source_folder() / "counted.sql") + ") TO $1",
                       {{Cell{(scratch_folder() / "counted.parquet").string()}}});
    connection.execute("ANALYZE counted ALL COLUMNS");
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(state)) {
      if (entry.path().filename() == "table") analysis = entry;
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(analysis.parent_path())) {
      if (entry.path() != analysis) profile = entry;
    }
    files = unseal_record(read_file(analysis)).substr(kFilesOffset, kFilesBytes);
    for (const char* query : kQueries) answers.push_back(rows_as_csv(connection, query));
  }

  // Where an analysis lists the files that it is about. One about other files is mostly ignored.
  static constexpr size_t kFilesOffset = 16;
  static constexpr size_t kFilesBytes = 12;

  fs::path state = scratch_folder() / ".state";
  fs::path analysis;
  fs::path profile;
  std::string files;
  std::vector<std::string> answers;
};

}  // namespace

void check_statistics(std::string_view input) {
  static const AnalyzedTable table;
  const uint8_t choice = take_byte(input);
  const auto place = static_cast<Place>(choice % kPlaces);
  const size_t query = choice / kPlaces % kQueries.size();
  std::string content(input);
  if (place == Place::kFrame) {
    RecordWriter checksum;
    checksum.put(stable_hash(content));
    write_file(table.analysis, "RBSTATS1" + checksum.content() + content);
  } else if (place == Place::kProfile) {
    write_file(table.profile, seal_record(content));
  } else {
    if (content.size() > AnalyzedTable::kFilesOffset)
      content.replace(AnalyzedTable::kFilesOffset, AnalyzedTable::kFilesBytes, table.files);
    write_file(table.analysis, seal_record(content));
  }

  Connection connection = connect(table.state);
  try {
    if (place == Place::kProfile) connection.execute("ANALYZE counted ALL COLUMNS");
    if (rows_as_csv(connection, kQueries[query]) != table.answers[query])
      throw Finding("the answer has changed");
  } catch (const Error& error) {
    throw Finding(error.what());
  }
}

}  // namespace rabbet::fuzz
