#pragma once

#include <vector>

#include "exec/sort/row_store.h"

namespace rabbet {

// Rows that one task holds back from a store, so that it can drop some of them later. Short of memory, it
// hands them to the store as they are, which can spill them. Use from one thread at a time.
class Shortlist {
 public:
  // Both outlive it.
  Shortlist(RowStore& store, const Spiller& spiller) : store_(store), spiller_(spiller) {}

  void measure(StepMeter& meter) { meter_ = &meter; }
  [[nodiscard]] size_t rows() const { return rows_; }

  // Copies the selected rows.
  void add(Batch batch);
  // Takes all its rows, and then those of `latest`, which has no selection.
  Batch take_with(Batch latest);
  void hand_over();

 private:
  RowStore& store_;
  const Spiller& spiller_;
  StepMeter* meter_ = nullptr;
  std::vector<Batch> batches_;
  size_t rows_ = 0;
};

}  // namespace rabbet
