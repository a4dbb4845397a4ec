// DISTINCT calls must see each pair of a group and a value once, whichever tasks its rows come to.
//
// While groups and values are few, a matrix of bits says at once which row is a pair's first (seen_pairs.h).
// Rows for which it cannot tell are grouped by keys and arguments together, in a grouping of their own that
// has no states. Once the input has ended, the calls get those of its groups that the matrix has not seen
// since.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "exec/aggregate/grouper.h"
#include "exec/aggregate/grouping.h"
#include "exec/aggregate/seen_pairs.h"

namespace rabbet {

// What all tasks share for the calls that have one list of arguments and one FILTER.
struct DistinctList {
  // `groupings` is as in GroupingSetup. The groups of `pairs` come as keys and then arguments.
  DistinctList(const OperatorContext& context, size_t groupings, std::vector<size_t> call_positions);

  std::vector<size_t> calls;
  SeenPairs seen;
  Grouping pairs;
};

// One task's side of a list. It takes columns that are keys and then arguments.
class DistinctFilter {
 public:
  // The list outlives it.
  explicit DistinctFilter(DistinctList& list);

  void measure(StepMeter& meter) { meter_ = &meter; }

  // The rows of the input that are known to be the first of their pairs. It keeps those that may be.
  Selection first_rows(const Batch& input);
  // Hands those over.
  void finish();

  // The rows among the list's `pairs` that the calls have yet to see. For a filter made after the input
  // ended.
  Selection unseen_rows(const Batch& pairs);

 private:
  SeenPairs::Verdict mark(const Batch& batch);
  void keep(const Batch& batch);

  DistinctList& list_;
  Numberer groups_;
  Numberer values_;
  size_t resting_batches_ = 0;
  size_t rest_length_ = 0;
  StepMeter* meter_ = nullptr;
  // While it keeps any rows.
  std::unique_ptr<GroupTable> table_;
  std::optional<Grouper> grouper_;
};

}  // namespace rabbet
