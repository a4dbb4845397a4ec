#pragma once

#include <functional>
#include <vector>

#include "exec/sort/row_store.h"
#include "exec/window/slice.h"

namespace rabbet {

struct SlicePlan {
  SpilledRows rows;  // All that must be loaded, those that tie in their order.
  std::function<Slice()> describe;
};

// Whether slices would need less than the whole partition.
bool is_worth_slicing(const Reach& reach);

// Cuts one partition into slices, in their order, that load about `max_weight` unless frames are wide.
Phases slice_partition(SpilledRows partition, StoredKeys order_keys, std::vector<Reach> reaches,
                       size_t max_weight, Spiller& spiller, std::vector<SlicePlan>& plans);

}  // namespace rabbet
