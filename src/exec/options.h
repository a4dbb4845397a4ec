#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "catalog/table.h"

namespace rabbet {

class Contender;

// None of these changes an answer.
struct ExecutionOptions {
  size_t tasks = 1;  // The most that a pipeline is divided into.
  size_t batch_rows = kDefaultBatchRows;
  size_t partitions =
      0;  // At a pipeline breaker, rounded up to a power of two. With 0, the operator chooses.
  LateMaterialization late_materialization = LateMaterialization::kAuto;
  std::string temp_directory;            // Where spill files go.
  bool force_spilling = false;           // Every operator that can spill does, however small its input.
  std::shared_ptr<Contender> contender;  // May be null, for a query that has the budget to itself.
};

}  // namespace rabbet
