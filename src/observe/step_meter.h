// What one task counts in one stage. These are plain fields: whichever worker runs the task writes them, and
// nobody reads them until all workers are done. An operator holds a pointer to its meter, which is null in a
// run that is not measured.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "observe/holdings.h"
#include "rabbet/snapshot.h"

namespace rabbet {

// Follows a hash table that may be emptied and filled again. Groups and capacity add up over the fillings.
class HashMeter {
 public:
  // The table as it is now.
  void note(uint64_t groups, uint64_t capacity, uint64_t bytes) {
    figures_.groups += groups - std::exchange(groups_, groups);
    figures_.capacity += capacity - std::exchange(capacity_, capacity);
    figures_.bytes = std::max(figures_.bytes, bytes);
  }
  void count_rehashes(uint64_t doublings) { figures_.rehashes += doublings; }
  // The table has been emptied, or another takes its place.
  void start_again() { groups_ = capacity_ = 0; }

  [[nodiscard]] const HashFigures& figures() const { return figures_; }

 private:
  HashFigures figures_;
  uint64_t groups_ = 0;
  uint64_t capacity_ = 0;
};

// Rows of a row group that was kept when the scan began, but that a top-N's threshold or a Bloom filter later
// ruled out.
struct SkippedRows {
  uint64_t rows = 0;
  uint64_t group_rows = 0;
  std::string predicate;
  std::string evidence;
};

struct StepMeter {
  // The task counts these.
  uint64_t rows_in = 0;
  uint64_t rows_out = 0;
  uint64_t bytes_out = 0;
  uint64_t materialized_bytes = 0;
  double cpu_seconds = 0;
  bool finished = false;

  // The step counts these.
  Holdings held;
  std::optional<HashMeter> hash;
  std::optional<ExchangeFigures> exchange;
  std::optional<IoFigures> io;
  // If `wants_verdicts`, the task that starts a scan lists one for each row group of the table.
  bool wants_verdicts = false;
  std::vector<RowGroupVerdict> verdicts;
  std::map<size_t, SkippedRows> skipped;  // By position in that list.

  // For a table that is still empty.
  HashMeter& open_hash() {
    if (!hash) hash.emplace();
    hash->start_again();
    return *hash;
  }
  IoFigures& open_io() { return io ? *io : io.emplace(); }
};

}  // namespace rabbet
