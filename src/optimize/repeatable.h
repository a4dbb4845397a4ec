#pragma once

#include "plan/node.h"

namespace rabbet {

// Whether a copy of the plan can run beside it, and would give the same rows.
bool is_repeatable(const PlanNode& plan);

}  // namespace rabbet
