#include "exec/sort/shortlist.h"

#include "format/write/value_sizes.h"
#include "observe/step_meter.h"

namespace rabbet {

void Shortlist::add(Batch batch) {
  batch.compact();
  // Dropping some rows takes a second copy of the others.
  const size_t working_bytes = (rows_ + batch.rows) * kWorkingBytesPerRow + spiller_.pool().used_bytes() / 2;
  if (spiller_.is_short(flat_bytes(batch) + working_bytes)) {
    hand_over();
    store_.kept().add_copy(std::move(batch));
    return;
  }
  rows_ += batch.rows;
  batches_.push_back(store_.detach_rows(std::move(batch), meter_));
}

Batch Shortlist::take_with(Batch latest) {
  batches_.push_back(std::move(latest));
  Batch all = store_.concatenate_rows(std::exchange(batches_, {}));
  rows_ = 0;
  if (meter_ != nullptr) meter_->held.let_go();
  return all;
}

void Shortlist::hand_over() {
  rows_ = 0;
  for (Batch& batch : std::exchange(batches_, {})) store_.add(std::move(batch));
  if (meter_ != nullptr && store_.kept().has_spilled()) meter_->held.let_go();
}

}  // namespace rabbet
