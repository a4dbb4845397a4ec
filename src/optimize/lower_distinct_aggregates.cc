// An aggregate whose calls are all DISTINCT over one list of arguments becomes two plain ones:
//   Aggregate [k] count(DISTINCT x)   =>   Aggregate [k] count(x)
//                                            Aggregate [k, x]
// The lower one can then move below a join like any other. With further lists or plain calls, which would
// widen its rows, the operator keeps each list apart itself.
#include "optimize/lower_distinct_aggregates.h"

#include <algorithm>
#include <utility>

#include "expr/build.h"
#include "expr/inspect.h"
#include "optimize/edit.h"
#include "plan/calls.h"
#include "plan/walk.h"

namespace rabbet {
namespace {

void split_into_levels(PlanNode& node, Query& query) {
  Aggregate& upper = *node.as<Aggregate>();
  Aggregate lower;
  const auto group_by = [&](const ExprPtr& expr, const std::string& name) {
    return make_column(lower.keys.emplace_back(assign(expr, name, query)).column);
  };
  for (Assignment& key : upper.keys) key.expr = group_by(key.expr, key.column.name);

  const ExprPtr filter = upper.calls.front().filter;
  const ExprPtr passed = filter ? group_by(filter, "filter") : nullptr;
  std::vector<ExprPtr> arguments;
  for (const ExprPtr& argument : upper.calls.front().arguments) {
    const ExprPtr guarded = filter ? make_case({filter, argument, make_null(argument->type)}) : argument;
    arguments.push_back(group_by(guarded, to_sql(*argument)));
  }
  for (AggregateCall& call : upper.calls) call = {call.output, call.function, arguments, false, passed};
  wrap(node.inputs.front(), std::move(lower));
}

}  // namespace

void lower_distinct_aggregates(Query& query) {
  rewrite_nodes(query.root, [&](PlanPtr& plan) {
    auto* aggregate = plan->as<Aggregate>();
    if (aggregate == nullptr || aggregate->calls.empty()) return;
    std::vector<AggregateCall>& calls = aggregate->calls;
    for (AggregateCall& call : calls) call.distinct &= !call.function->signature().ignores_duplicates;
    const auto is_like_first = [&](const AggregateCall& call) {
      return call.distinct && see_same_values(call, calls.front());
    };
    if (std::ranges::all_of(calls, is_like_first)) split_into_levels(*plan, query);
  });
}

}  // namespace rabbet
