// Groups by numbers in place of strings, where there are far more groups than the strings' table has rows.
//   Aggregate keys=[name, day]          With names := the distinct names in items, numbered
//     Join                                Join left conditions=[number = names.number]     gives the name
//     back
//       Scan sales                =>        Aggregate keys=[number, day]
//       Scan items                            Join
//                                               Scan sales
//                                               Join left conditions=[items.name = names.name]
// Each group's key is then a few words that need no comparing or copying of text. NULL stays NULL, as it
// finds no match. Runs before grouping sets are lowered, so that all of their levels gain.
#include <algorithm>

#include "expr/build.h"
#include "optimize/edit.h"
#include "optimize/estimator.h"
#include "optimize/repeatable.h"
#include "optimize/rules.h"
#include "optimize/shared_plan.h"
#include "plan/walk.h"

namespace rabbet {
namespace {

constexpr double kMinGroups = 500'000;
constexpr double kMinGroupsPerRow = 15;

// The input of the joins in `plan` that gives the column.
PlanPtr& joined_input(PlanPtr& plan, ColumnId id) {
  if (plan->as<Join>() == nullptr && plan->as<Filter>() == nullptr) return plan;
  return joined_input(plan->inputs[output_set(*plan->inputs[0]).contains(id) ? 0 : plan->inputs.size() - 1],
                      id);
}

// Whether a copy of it has the same rows, and costs no more than its scan.
bool is_plain_table(const PlanNode& node) {
  return node.as<Scan>() != nullptr || (node.as<Project>() != nullptr && is_plain_table(*node.inputs[0]));
}

// Its columns are the distinct values of `text`, and a number for each.
SharedPlan number_values(const PlanNode& table, const Column& text, Query& query) {
  std::unordered_map<ColumnId, Column> renamed;
  PlanPtr plan = copy_plan(table, query, renamed);
  const Assignment value = assign(make_column(renamed.at(text.id)), text.name, query);
  wrap(plan, Aggregate{.keys = {value}});
  const Column number = add_row_numbers(plan, query);
  return {std::move(plan), {value.column, number}, text.name + " numbered", query};
}

void look_up(PlanPtr& plan, const Column& own, SharedRead numbered, size_t position) {
  Join join{.kind = JoinKind::kLeft};
  join.conditions.push_back(
      make_compare(CompareOp::kEqual, make_column(own), make_column(numbered.columns[position])));
  plan = make_plan(std::move(join), std::move(plan), make_plan(std::move(numbered)));
}

struct TextKey {
  Assignment* key = nullptr;
  PlanPtr* table = nullptr;
};

void number_keys(PlanPtr& plan, const std::vector<TextKey>& keys, Query& query) {
  std::vector<SharedPlan> numberings;
  numberings.reserve(keys.size());
  for (const auto& [key, table] : keys) {
    numberings.push_back(number_values(**table, referenced_column(*key->expr), query));
  }
  for (size_t i = 0; i < keys.size(); ++i) {
    Assignment& key = *keys[i].key;
    const SharedRead encoding = numberings[i].read();
    look_up(*keys[i].table, referenced_column(*key.expr), encoding, 0);
    SharedRead decoding = numberings[i].read();
    decoding.columns[0] = key.column;
    key = assign(make_column(encoding.columns[1]), key.column.name + " number", query);
    look_up(plan, key.column, std::move(decoding), 1);
  }
  for (SharedPlan& numbering : numberings) plan = std::move(numbering).enclose(std::move(plan));
}

}  // namespace

bool number_text_keys(Query& query) {
  bool changed = false;
  rewrite_nodes(query.root, [&](PlanPtr& plan) {
    auto* aggregate = plan->as<Aggregate>();
    if (aggregate == nullptr) return;
    const double scanned = scanned_rows(*plan);
    std::vector<TextKey> keys;
    for (Assignment& key : aggregate->keys) {
      if (!is_column(key.expr) || key.column.type.physical() != Physical::kString) continue;
      PlanPtr& table = joined_input(plan->inputs[0], key.expr->column);
      if (is_plain_table(*table) && is_repeatable(*table) &&
          scanned_rows(*table) * kMinGroupsPerRow <= scanned) {
        keys.push_back({&key, &table});
      }
    }
    if (keys.empty() || scanned < kMinGroups) return;
    const double sets = static_cast<double>(std::max<size_t>(aggregate->grouping_sets.size(), 1));
    const double groups = Estimator(*query.root).annotate(*plan) / sets;
    std::erase_if(keys,
                  [&](const TextKey& key) { return scanned_rows(**key.table) * kMinGroupsPerRow > groups; });
    if (keys.empty() || groups < kMinGroups) return;
    number_keys(plan, keys, query);
    changed = true;
  });
  return changed;
}

}  // namespace rabbet
