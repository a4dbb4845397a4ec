// Finds a stage's output columns among those that its operator has at hand.
#pragma once

#include <span>
#include <vector>

#include "expr/positions.h"

namespace rabbet {

inline std::vector<Type> types_of(std::span<const Column> columns) {
  std::vector<Type> types;
  for (const Column& column : columns) types.push_back(column.type);
  return types;
}

}  // namespace rabbet
