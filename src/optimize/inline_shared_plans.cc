// Rows that are read once need not be kept, and a reader with its own copy of the plan can push its filters
// into it.
//   With recent                     Join
//     Scan sales                      Scan sales
//     Join                    =>      Scan sales
//       Read recent
//       Read recent
// With several readers that pays only if keeping the rows costs about as much as making them again.
#include <algorithm>

#include "expr/build.h"
#include "expr/positions.h"
#include "optimize/edit.h"
#include "optimize/estimator.h"
#include "optimize/repeatable.h"
#include "optimize/rules.h"
#include "plan/walk.h"

namespace rabbet {
namespace {

// Bounds the growth of the plan, which nested CTEs would otherwise make exponential.
constexpr size_t kMaxCopiedNodes = 64;
// A plan that keeps a smaller share of the rows that it scans is worth sharing.
constexpr double kMinShareKept = 0.25;

bool only_streams(const PlanNode& node) {
  return node.as<Scan>() != nullptr || node.as<Filter>() != nullptr || node.as<Project>() != nullptr ||
         node.as<UnionAll>() != nullptr || node.as<Join>() != nullptr;
}

bool is_cheap_to_repeat(Query& query, PlanNode& plan, size_t readers) {
  size_t nodes = 0;
  bool streams = true;

  for_each_node(plan, [&](const PlanNode& node) {
    ++nodes;
    streams = streams && only_streams(node);
  });
  if (!streams || nodes * readers > kMaxCopiedNodes || !is_repeatable(plan)) return false;
  return Estimator(*query.root).annotate(plan) >= kMinShareKept * scanned_rows(plan);
}

// `columns` are those of `source` that the shared plan lists.
void replace_reader(PlanPtr& reader, PlanPtr source, const std::vector<ColumnId>& columns) {
  const SharedRead& read = *reader->as<SharedRead>();
  const Layout available = output_columns(*source);
  const std::vector<size_t> positions = positions_of(columns, available);
  Project project;
  for (size_t i = 0; i < read.columns.size(); ++i) {
    const Column& column = available[positions[read.positions[i]]];
    project.columns.push_back({read.columns[i], make_column(column)});
  }
  reader = make_plan(std::move(project), std::move(source));
}

bool is_within_recursion(const PlanNode& root, SharedId id) {
  bool found = false;
  for_each_node(root, [&](const PlanNode& node) {
    if (node.as<Recursive>() == nullptr) return;
    for_each_node(*node.inputs[1], [&](const PlanNode& part) {
      found = found || (part.as<SharedRead>() != nullptr && part.as<SharedRead>()->id == id);
    });
  });
  return found;
}

void inline_shared(Query& query, PlanPtr& plan, bool copy_cheap) {
  const auto* with = plan->as<With>();
  if (with == nullptr) return;
  const std::vector<PlanPtr*> readers = find_readers(plan->inputs[1], with->id);
  if (!readers.empty()) {
    // A reader in the recursive part of a CTE reads once in each round.
    if (with->pinned || is_within_recursion(*plan->inputs[1], with->id)) return;
    if (readers.size() > 1 && !(copy_cheap && is_cheap_to_repeat(query, *plan->inputs[0], readers.size()))) {
      return;
    }
    for (size_t i = 1; i < readers.size(); ++i) {
      std::unordered_map<ColumnId, Column> renamed;
      PlanPtr copy = copy_plan(*plan->inputs[0], query, renamed);
      std::vector<ColumnId> columns = with->columns;
      for (ColumnId& id : columns) id = renamed.at(id).id;
      replace_reader(*readers[i], std::move(copy), columns);
    }
    replace_reader(*readers[0], std::move(plan->inputs[0]), with->columns);
  }
  replace_by_input(plan, 1);
}

}  // namespace

void inline_shared_plans(Query& query) {
  rewrite_nodes(query.root, [&](PlanPtr& plan) { inline_shared(query, plan, false); });
}

bool copy_cheap_shared_plans(Query& query) {
  bool changed = false;
  rewrite_nodes(query.root, [&](PlanPtr& plan) {
    const PlanNode* before = plan.get();
    inline_shared(query, plan, true);
    changed = changed || plan.get() != before;
  });
  return changed;
}

}  // namespace rabbet
