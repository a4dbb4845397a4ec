// A limit without an order may have any groups. So it takes the first keys that come, and aggregates only
// their rows.
//   Limit count=10                         Limit count=10
//     Aggregate keys=[k] calls=[sum(n)]      Aggregate keys=[k] calls=[sum(n)]
//       Scan sales                     =>      Join semi conditions=[k = k2]
//                                                Scan sales
//                                                Limit count=10
//                                                  Aggregate keys=[k2]
//                                                    Scan sales
// The lower aggregate has no calls, so it ends its scan as soon as it has enough groups. Runs after limits
// are pushed down, and before joins are planned.
#include "optimize/limit_groups.h"

#include "expr/build.h"
#include "optimize/edit.h"
#include "optimize/estimator.h"
#include "optimize/repeatable.h"
#include "plan/row_order.h"
#include "plan/walk.h"

namespace rabbet {
namespace {

// Fewer groups stay in the cache, and cost less than the join would.
constexpr double kMinGroups = 100'000;
constexpr uint64_t kMaxWanted = 10'000;

bool is_candidate(const PlanNode& node) {
  const auto* limit = node.as<Limit>();
  if (limit == nullptr || limit->total || limit->count.value_or(UINT64_MAX) > kMaxWanted ||
      limit->offset > kMaxWanted) {
    return false;
  }
  const PlanNode& input = *node.inputs[0];
  const auto* aggregate = input.as<Aggregate>();
  return aggregate != nullptr && !aggregate->keys.empty() && !aggregate->calls.empty() &&
         input.inputs[0]->as<Scan>() != nullptr && is_repeatable(input) && !observes_order(input) &&
         scanned_rows(input) >= kMinGroups;
}

void keep_first_groups(PlanNode& node, uint64_t count, Query& query) {
  std::unordered_map<ColumnId, Column> renamed;
  PlanPtr first_keys = copy_plan(node, query, renamed);
  first_keys->as<Aggregate>()->calls.clear();
  wrap(first_keys, Limit{.count = count});

  const Properties properties(*query.root);
  Join join{.kind = JoinKind::kSemi};
  for (const auto& [column, expr] : node.as<Aggregate>()->keys) {
    // Only a plain equality gives the scan a filter.
    const CompareOp op =
        properties.input_facts(*expr, node).nullable ? CompareOp::kNotDistinct : CompareOp::kEqual;
    join.conditions.push_back(make_compare(op, expr, make_column(renamed.at(column.id))));
  }
  node.inputs[0] = make_plan(std::move(join), std::move(node.inputs[0]), std::move(first_keys));
}

}  // namespace

bool limit_groups(Query& query) {
  bool changed = false;
  rewrite_nodes(query.root, [&](PlanPtr& plan) {
    if (!is_candidate(*plan) || Estimator(*query.root).annotate(*plan->inputs[0]) < kMinGroups) return;
    const Limit& limit = *plan->as<Limit>();
    keep_first_groups(*plan->inputs[0], limit.count.value_or(0) + limit.offset, query);
    changed = true;
  });
  return changed;
}

}  // namespace rabbet
