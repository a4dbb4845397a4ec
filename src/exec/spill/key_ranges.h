// Divides rows on disk into ranges of their keys.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "exec/phases.h"
#include "exec/spill/spilled_batch.h"

namespace rabbet {

// The normalised key of each row, as vector/sort_key.h makes them. Called from several threads at once.
using KeysOf = std::function<Vector(const Batch& batch)>;

struct KeyRange {
  SpilledRows rows;  // At least one. Those that tie are in their first order.
  // It is heavier than was asked for, which can only be because all its rows tie.
  bool is_heavy = false;
  // A key that is no less than any of its own, and no greater than any of a later range. The last may have
  // none.
  std::optional<std::string> upper_bound;
};

// Gives ranges in ascending order, of which no two share a key. Each task loads `max_weight` at a time.
// Without `keys_of`, all rows tie.
Phases divide_into_ranges(SpilledRows rows, KeysOf keys_of, size_t max_weight, Spiller& spiller,
                          std::vector<KeyRange>& ranges);

}  // namespace rabbet
