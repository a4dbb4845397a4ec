// What the stages above an aggregate will keep of its groups. It may leave the others out, and need not.
#pragma once

#include <cstdint>
#include <optional>

#include "exec/physical_plan.h"

namespace rabbet {

// HAVING count(*) > 100, or ORDER BY count(*) DESC LIMIT 10.
struct CountDemand {
  size_t call = 0;
  uint64_t at_least = 0;
  uint64_t highest = 0;     // If not zero, only so many groups with the highest counts.
  bool keeps_ties = false;  // And all that tie with the last of those.
};

struct Demand {
  std::optional<CountDemand> count;
  std::optional<uint64_t> any;  // SELECT DISTINCT ... LIMIT: so many groups, no matter which.
};

Demand demand_on(const Stage& aggregate, const PhysicalPlan& plan);

}  // namespace rabbet
