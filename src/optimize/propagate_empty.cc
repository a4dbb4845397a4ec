// Replaces what cannot give a row by an empty list of values, and simplifies the nodes above that.
//   Join left                       Project [b.n := NULL, a.k]
//     Scan a                  =>      Scan a
//     Scan b filters=[false]
#include <algorithm>

#include "expr/build.h"
#include "expr/positions.h"
#include "optimize/edit.h"
#include "optimize/rules.h"
#include "plan/properties.h"
#include "plan/walk.h"

namespace rabbet {
namespace {

bool is_empty(const PlanPtr& plan) {
  return plan->as<Values>() != nullptr && plan->as<Values>()->rows.empty();
}

void make_empty(PlanPtr& plan) { plan = make_plan(Values{.columns = output_columns(*plan)}); }

bool gives_no_rows(const PlanNode& node) {
  if (const auto* scan = node.as<Scan>()) return std::ranges::any_of(scan->filters, is_never_true);
  if (const auto* filter = node.as<Filter>();
      filter != nullptr && std::ranges::any_of(filter->conjuncts, is_never_true)) {
    return true;
  }
  if (const auto* limit = node.as<Limit>(); limit != nullptr && limit->count == 0 && !limit->total)
    return true;
  if (const auto* aggregate = node.as<Aggregate>()) {
    const auto is_grand_total = [](const std::vector<size_t>& set) { return set.empty(); };
    if (aggregate->keys.empty() || std::ranges::any_of(aggregate->grouping_sets, is_grand_total)) {
      return false;
    }
  }
  if (node.as<Recursive>() != nullptr) return is_empty(node.inputs[0]);
  if (node.as<With>() != nullptr) return is_empty(node.inputs[1]);
  return !node.inputs.empty() && std::ranges::all_of(node.inputs, is_empty);
}

void simplify_join(PlanPtr& plan, const Join& join) {
  const bool left_is_empty = is_empty(plan->inputs[0]);
  if (!left_is_empty && !is_empty(plan->inputs[1])) return;
  const size_t other = left_is_empty ? 1 : 0;
  if (!keeps_unmatched(join.kind, other)) return make_empty(plan);
  std::vector<Assignment> constants;
  if (pads_with_nulls(join.kind, 1 - other)) {
    constants = null_columns(output_columns(*plan->inputs[1 - other]));
  }
  if (join.mark) constants.push_back({*join.mark, make_constant(Value::boolean(false))});
  replace_by_input(plan, other);
  add_columns(plan, std::move(constants));
}

void simplify_union(PlanPtr& plan, UnionAll& all) {
  for (size_t i = plan->inputs.size(); i-- > 0;) {
    if (!is_empty(plan->inputs[i])) continue;
    plan->inputs.erase(plan->inputs.begin() + static_cast<ptrdiff_t>(i));
    all.sources.erase(all.sources.begin() + static_cast<ptrdiff_t>(i));
  }
  if (plan->inputs.size() > 1) return;
  const Layout available = output_columns(*plan->inputs[0]);
  const std::vector<size_t> positions = positions_of(all.sources[0], available);
  Project project;
  for (size_t c = 0; c < all.columns.size(); ++c) {
    project.columns.push_back({all.columns[c], make_column(available[positions[c]])});
  }
  plan->operation = std::move(project);
}

}  // namespace

void propagate_empty(Query& query) {
  rewrite_nodes(query.root, [](PlanPtr& plan) {
    if (gives_no_rows(*plan)) {
      make_empty(plan);
    } else if (const auto* join = plan->as<Join>()) {
      simplify_join(plan, *join);
    } else if (auto* all = plan->as<UnionAll>()) {
      simplify_union(plan, *all);
    }
  });
}

}  // namespace rabbet
