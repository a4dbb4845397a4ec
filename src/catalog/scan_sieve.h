#pragma once

#include <optional>
#include <vector>

#include "catalog/table.h"
#include "expr/evaluator.h"

namespace rabbet {

// Applies a request's filters to whole rows, for a table that gains nothing by doing so earlier. Use from one
// thread at a time.
class ScanSieve {
 public:
  // The request outlives the sieve.
  explicit ScanSieve(const ScanRequest& request);

  // From a batch of the request's `columns` to one of its `output`.
  Batch sift(Batch batch);

 private:
  const ScanRequest& request_;
  Layout layout_;
  std::vector<size_t> output_positions_;
  std::optional<Predicate> predicate_;
};

}  // namespace rabbet
