#include "exec/spill/kept_batches.h"

#include <algorithm>

namespace rabbet {

bool KeptBatches::add(Batch batch) {
  if (batch.rows == 0) return !has_spilled_;
  std::unique_lock lock(mutex_);
  if (!has_spilled_ && may_spill_ && spiller_.is_short((rows_ + batch.rows) * kWorkingBytesPerRow)) {
    start_spilling(batch);
  }
  rows_ += batch.rows;
  if (!has_spilled_) {
    batches_.push_back(std::move(batch));
    return true;
  }
  lock.unlock();
  SpilledRows written;
  spill_batch(std::move(batch), types_, spiller_, written);
  lock.lock();
  std::ranges::move(written, std::back_inserter(spilled_));
  return false;
}

std::optional<Batch> KeptBatches::add_copy(Batch batch) {
  batch.compact();
  try {
    if (!has_spilled_) batch = detach(batch, &spiller_.pool());
  } catch (const Error& error) {
    // Long values can make one batch more than is left, and measuring each beforehand would cost every query.
    if (!may_spill_ || error.kind() != ErrorKind::kOutOfMemory) throw;
    const std::scoped_lock lock(mutex_);
    if (!has_spilled_) start_spilling(batch);
  }
  return add(batch) ? std::optional(std::move(batch)) : std::nullopt;
}

// Other tasks wait for this, and so take no more memory meanwhile.
void KeptBatches::start_spilling(const Batch& latest) {
  types_ = column_types(latest);
  has_spilled_ = true;
  for (Batch& kept : std::exchange(batches_, {})) spill_batch(std::move(kept), types_, spiller_, spilled_);
}

std::optional<Batch> KeptBatches::take() {
  const std::scoped_lock lock(mutex_);
  std::optional<Batch> batch;
  if (!batches_.empty()) {
    batch = std::move(batches_.back());
    batches_.pop_back();
  } else if (!spilled_.empty()) {
    batch = spilled_.back().load(spiller_.pool());
    spilled_.pop_back();
  }
  rows_ -= batch ? batch->rows : 0;
  return batch;
}

std::vector<Batch> KeptBatches::take_all() {
  RABBET_CHECK(!has_spilled_);
  std::ranges::stable_sort(batches_, {}, &Batch::sequence);
  return std::exchange(batches_, {});
}

SpilledRows KeptBatches::take_spilled() {
  std::ranges::stable_sort(spilled_, {}, &SpilledBatch::sequence);
  return std::exchange(spilled_, {});
}

}  // namespace rabbet
