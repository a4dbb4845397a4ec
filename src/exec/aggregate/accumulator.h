#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "exec/aggregate/distinct_list.h"
#include "expr/evaluator.h"

namespace rabbet {

// One task's first phase: folds batches into groups.
class Accumulator {
 public:
  // The references outlive it.
  Accumulator(const Stage& stage, Grouping& grouping, std::deque<DistinctList>& lists);

  void measure(StepMeter& meter);
  void add(const Batch& batch);
  // Takes some groups of the `pairs` of a list.
  void add_pairs(size_t list, const Batch& pairs);
  // It has had at least so many different keys.
  [[nodiscard]] size_t known_groups() const { return table_->has_flushed() ? 0 : table_->size(); }
  // Hands all over.
  void finish();

 private:
  // Calls that see the same rows. Their arguments are computed only for those that pass their FILTER.
  struct CallSet {
    std::vector<size_t> calls;
    std::optional<Predicate> filter;
    std::optional<Evaluator> arguments;      // Those of each call in turn.
    std::optional<DistinctFilter> distinct;  // If so, the calls share one list of arguments.
  };

  void add(const Batch& batch, std::span<const Vector> values);
  // `ids` are those of the batch's groups, until a set has had to take long values in parts.
  void add_to_set(CallSet& set, Batch batch, std::span<const Vector> keys, std::optional<Selection>& ids);
  // Its columns are the keys and then the set's arguments. The table may be flushed.
  void assign_and_update(const CallSet& set, const Batch& batch);
  void count_rows(const GroupIds& groups);
  void update(const CallSet& set, const Selection& ids, std::span<const Vector> arguments);

  const Aggregate& node_;
  Grouping& grouping_;
  std::unique_ptr<GroupTable> table_;
  Grouper grouper_;
  std::optional<CallSet> row_count_;  // count(*), which takes runs whole.
  CallSet plain_;                     // Its evaluator gives the keys first.
  std::deque<CallSet> others_;  // One for each DISTINCT list, then one for each FILTER of the other calls.
};

}  // namespace rabbet
