// Finds many columns at once, in linear time.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "expr/column.h"

namespace rabbet {

// Where each of `wanted` stands in `available`, which holds them all.
inline std::vector<size_t> positions_of(std::span<const Column> wanted, std::span<const Column> available) {
  std::unordered_map<ColumnId, size_t> by_id;
  for (size_t i = 0; i < available.size(); ++i) by_id.emplace(available[i].id, i);
  std::vector<size_t> positions;
  for (const Column& column : wanted) {
    const auto found = by_id.find(column.id);
    RABBET_CHECK(found != by_id.end());
    positions.push_back(found->second);
  }
  return positions;
}

inline std::vector<size_t> positions_of(std::span<const ColumnId> ids, std::span<const Column> available) {
  Layout wanted;
  for (const ColumnId id : ids) wanted.push_back({id});
  return positions_of(wanted, available);
}

}  // namespace rabbet
