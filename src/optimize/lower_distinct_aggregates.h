#pragma once

#include "plan/node.h"

namespace rabbet {

// Runs after lower_grouping_sets().
void lower_distinct_aggregates(Query& query);

}  // namespace rabbet
