// Which of an aggregate's calls can share work. A set holds positions among the calls, in ascending order.
#pragma once

#include <vector>

#include "plan/node.h"

namespace rabbet {

using CallSets = std::vector<std::vector<size_t>>;

// The DISTINCT calls, by their arguments and FILTER.
CallSets distinct_lists_of(const Aggregate& node);
// The other calls that have a FILTER, by that.
CallSets filtered_sets_of(const Aggregate& node);

}  // namespace rabbet
