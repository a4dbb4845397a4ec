#pragma once

#include <span>

#include "exec/aggregate/code_map.h"
#include "exec/aggregate/grouping_setup.h"
#include "exec/aggregate/runs.h"

namespace rabbet {

// The groups of a batch's rows.
struct GroupIds {
  Selection ids;  // For each run if there are `runs`, and otherwise for each row.
  std::optional<Runs> runs;

  [[nodiscard]] Selection of_rows() const { return runs ? runs->spread(ids) : ids; }
};

// Finds the group of each input row by the cheapest means that the data allows. Use from one thread at a
// time.
//
//  1. Keys that come in runs are looked up once for each run.
//  2. Dictionary codes and small integers go through an array.
//  3. The rest are hashed, into a table that grows as long as it finds groups often enough.
//  4. When it hardly ever does, rows go straight to the exchange, and are grouped only there.
class Grouper {
 public:
  // By the plan's estimates, or zero.
  struct Expected {
    double rows = 0;  // For this task.
    double groups = 0;
  };

  // The references outlive it.
  Grouper(const GroupingSetup& setup, GroupTable& table, Exchange& exchange, Expected expected);

  // Gives ids in the table, which it may flush first.
  GroupIds assign(std::span<const Vector> keys, size_t rows);

 private:
  // What has happened since the table had `first_group` groups. Each run counts as one row.
  struct Recent {
    size_t first_group = 0;
    size_t rows = 0;
    size_t sampled_rows = 0;
    size_t old_rows = 0;  // Those of the sample whose groups were in the older half of the table.
  };

  void make_room();
  [[nodiscard]] bool pays_to_grow(double found) const;
  void flush();
  std::optional<Runs> find_runs(std::span<const Vector> keys, size_t rows);
  Selection assign_rows(std::span<const Vector> keys, size_t rows);
  void sample_ages(Rows ids, size_t groups_before);
  void look_up(std::span<const Vector> keys, size_t rows, uint32_t* ids);

  GroupTable& table_;
  Exchange& exchange_;
  KeyEncoder encoder_;
  CodeMap code_map_;
  bool is_mapping_ = false;  // The code map took the latest batch.
  bool has_growing_states_;

  Expected expected_;
  size_t rows_ = 0;
  size_t lookups_ = 0;  // Those rows, with each run counted once.
  size_t flushed_heap_bytes_ = 0;
  size_t batches_until_run_check_ = 0;
  size_t run_check_pause_ = 0;  // After the next check that fails.
  size_t checkpoint_;           // The table's size at which to decide whether it may grow on.
  Recent recent_;
  size_t bypass_rows_ = 0;  // Still to be sent straight on.
  size_t bypass_length_;
  bool bypassed_ = false;  // The table holds rows that no search would find.
};

}  // namespace rabbet
