#pragma once

#include "exec/step.h"

namespace rabbet {

// Whether so few rows are worth copying. Copying more costs more than the steps downstream would save.
constexpr bool is_small_batch(size_t rows, size_t batch_rows) { return rows <= batch_rows / 16; }

// Gives small batches values of their own. They wait in merges and results, where each would otherwise keep
// alive the whole part that a spilled operator had loaded.
StepPtr detach_small_batches(size_t batch_rows);

}  // namespace rabbet
