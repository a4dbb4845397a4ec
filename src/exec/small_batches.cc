#include "exec/small_batches.h"

#include "exec/combinators.h"

namespace rabbet {

StepPtr detach_small_batches(size_t batch_rows) {
  return transform(Input::kSelected, [=](Batch batch) {
    return is_small_batch(batch.selected_rows(), batch_rows) ? detach(batch, nullptr) : std::move(batch);
  });
}

}  // namespace rabbet
