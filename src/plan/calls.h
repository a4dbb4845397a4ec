// What the optimiser and the operator both ask about the calls of an aggregate.
#pragma once

#include <algorithm>

#include "expr/aggregate_call.h"
#include "expr/inspect.h"

namespace rabbet {

// count(*) or count(x), whose state is the count as a uint64_t.
inline bool is_count(const AggregateCall& call) {
  const AggregateFunction::Signature& function = call.function->signature();
  return (function.name == "count" || function.name == "count_star") &&
         function.state_bytes == sizeof(uint64_t);
}

inline bool see_same_rows(const AggregateCall& a, const AggregateCall& b) {
  return a.filter && b.filter ? same_expr(*a.filter, *b.filter) : a.filter == b.filter;
}

inline bool see_same_values(const AggregateCall& a, const AggregateCall& b) {
  const auto same = [](const ExprPtr& x, const ExprPtr& y) { return same_expr(*x, *y); };
  return see_same_rows(a, b) && std::ranges::equal(a.arguments, b.arguments, same);
}

}  // namespace rabbet
