#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "exec/spill/spilled_batch.h"

namespace rabbet {

// The batches that an operator keeps. They are all in memory or, once the stage is short of it, all on disk.
// Any thread may add or take one; the rest is for when they are done.
class KeptBatches {
 public:
  // The batches are charged to the pool of `spiller`, which outlives this.
  explicit KeptBatches(Spiller& spiller) : spiller_(spiller) {}

  void allow_spilling() { may_spill_ = true; }
  void forbid_spilling() { may_spill_ = false; }

  // `batch` is detached. Returns whether it stays in memory.
  bool add(Batch batch);
  // Adds the selected rows of any batch. Returns its copy of them, if that stays in memory.
  std::optional<Batch> add_copy(Batch batch);
  // Removes one, if there is any.
  std::optional<Batch> take();

  [[nodiscard]] size_t rows() const { return rows_; }
  [[nodiscard]] bool has_spilled() const { return has_spilled_; }

  // Both give them by sequence number, and those with one number in the order in which they came.
  std::vector<Batch> take_all();
  SpilledRows take_spilled();

 private:
  // With the lock held.
  void start_spilling(const Batch& latest);

  Spiller& spiller_;
  bool may_spill_ = false;
  std::mutex mutex_;
  std::vector<Batch> batches_;
  std::atomic<bool> has_spilled_ = false;
  ColumnTypes types_;  // From then on.
  SpilledRows spilled_;
  size_t rows_ = 0;
};

}  // namespace rabbet
