#pragma once

#include <functional>
#include <memory>

#include "exec/sort/row_store.h"
#include "exec/spill/key_ranges.h"

namespace rabbet {

// An operator that keeps all its input in a store before it gives a row.
class StoringOperator : public Sink, public Source {
 public:
  // Some rows of the store, and the maker of an operator to run on them alone.
  struct Part {
    SpilledRows rows;
    std::function<std::unique_ptr<StoringOperator>()> make;
  };

  [[nodiscard]] virtual RowStore& store() = 0;

  // For when its store has spilled: parts of about `max_weight` whose outputs, one after another, are its
  // own.
  virtual Phases divide(SpilledRows rows, size_t max_weight, std::vector<Part>& parts) = 0;
};

// Runs `whole`, or its parts if its input does not fit the budget.
OperatorPtr make_in_parts(Spiller& spiller, std::unique_ptr<StoringOperator> whole);

// Null if there are no keys.
KeysOf normalised_keys(StoredKeys keys);

}  // namespace rabbet
