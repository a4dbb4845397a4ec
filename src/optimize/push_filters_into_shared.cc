// A shared plan need make only the rows that some reader wants.
//   With totals                          With totals
//     Aggregate                            Filter [year IN (2030, 2031)]
//     Join                                   Aggregate
//       Filter [year = 2030]       =>      Join
//         Read totals                        ...
//       Filter [year = 2031]
//         Read totals
// Runs after push_filters(), which leaves each reader's conjuncts right above it, and before it again.
#include "expr/build.h"
#include "expr/positions.h"
#include "optimize/edit.h"
#include "optimize/rules.h"
#include "optimize/simplify.h"
#include "plan/properties.h"
#include "plan/walk.h"

namespace rabbet {
namespace {

// What the filter asks of the rows of the read below it, in the columns of the shared plan.
ExprPtr wanted_rows(const PlanNode& filter, const PlanNode& with, const Properties& properties) {
  const SharedRead& read = *filter.inputs[0]->as<SharedRead>();
  const Layout available = output_columns(*with.inputs[0]);
  const std::vector<size_t> positions = positions_of(with.as<With>()->columns, available);
  Substitution sources;
  for (size_t i = 0; i < read.columns.size(); ++i) {
    sources[read.columns[i].id] = make_column(available[positions[read.positions[i]]]);
  }
  Conjuncts conjuncts;
  for (const ExprPtr& conjunct : filter.as<Filter>()->conjuncts) {
    if (properties.is_movable(*conjunct, filter)) conjuncts.push_back(substitute(conjunct, sources));
  }
  return make_and(std::move(conjuncts));
}

}  // namespace

bool push_filters_into_shared(Query& query) {
  const Properties properties(*query.root);
  bool changed = false;
  rewrite_nodes(query.root, [&](PlanPtr& plan) {
    const auto* with = plan->as<With>();
    if (with == nullptr) return;
    std::vector<ExprPtr> wanted;
    for_each_node(*plan->inputs[1], [&](const PlanNode& node) {
      const auto* read = node.as<Filter>() != nullptr ? node.inputs[0]->as<SharedRead>() : nullptr;
      if (read != nullptr && read->id == with->id) wanted.push_back(wanted_rows(node, *plan, properties));
    });
    if (wanted.empty() || wanted.size() < find_readers(plan->inputs[1], with->id).size()) return;
    const ExprPtr any = simplify(make_or(std::move(wanted)));
    if (is_boolean(any, true)) return;
    add_filter(plan->inputs[0], {&any, 1});
    changed = true;
  });
  return changed;
}

}  // namespace rabbet
