// A median or quantile keeps every value of its group, so dividing the groups does not help where they are
// few. But it needs only the values at some ranks, and those can be found on disk.
#pragma once

#include "exec/spill/spiller.h"
#include "function/aggregate_function.h"

namespace rabbet {

// For one execution of the stage of `spiller`: `function`, or if it is a quantile one whose large states stay
// on disk once they have been saved.
AggregateFunctionPtr with_spilling_states(AggregateFunctionPtr function, Spiller& spiller);

}  // namespace rabbet
