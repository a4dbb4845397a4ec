// The estimator's view of columns: each is traced down to the node that defines it, and narrowed on the way
// up.
#include <algorithm>
#include <cmath>
#include <map>

#include "expr/inspect.h"
#include "optimize/estimator.h"
#include "optimize/selectivity.h"
#include "plan/walk.h"

namespace rabbet {
namespace {

// Of one expression. Tracing each takes a walk over the plan.
constexpr size_t kMaxColumnsTraced = 4;
// For one column. The paths to its sources can double with each shared plan or projection.
constexpr size_t kMaxDefinitionsFollowed = 1024;

// How many of `values` equally likely values turn up in `draws` draws.
double values_drawn(double values, double draws) {
  return std::max(-values * std::expm1(-draws / values), 1.0);
}

ColumnEstimate unknown_column(const PlanNode& node) {
  return {.distinct = rows_of(node), .domain = rows_of(node), .origin = &node};
}

// Narrows `estimate` by the conjuncts that test its column alone.
void apply_own_filters(ColumnId id, std::span<const ExprPtr> conjuncts, ColumnEstimate& estimate) {
  Conjuncts own;
  for (const ExprPtr& conjunct : conjuncts) {
    if (tests_column(*conjunct) && conjunct->arguments[0]->column == id) own.push_back(conjunct);
  }
  if (own.empty()) return;
  estimate.null_fraction = 0;
  EvidenceSet unused;
  const double kept = formula_selectivity(
      own, [&](const Expr& side) { return side.kind == ExprKind::kColumn ? estimate : ColumnEstimate{}; },
      unused);
  estimate.domain = std::max(estimate.domain * kept, 1.0);
  estimate.distinct = std::min(estimate.distinct, estimate.domain);
}

}  // namespace

ColumnEstimate Estimator::column(ColumnId id, Scope scope) const {
  for (const PlanNode* node : scope) {
    if (const std::optional<ColumnEstimate> found = find_column(id, *node)) return *found;
  }
  return {};
}

ColumnEstimate Estimator::column(const Expr& expr, const PlanNode& node) const {
  const PlanNode* scope = &node;
  return column(expr, {&scope, 1});
}

ColumnEstimate Estimator::column(const Expr& expr, Scope scope) const {
  if (expr.kind == ExprKind::kColumn) return column(expr.column, scope);
  // A function is taken to keep the values of its most varied argument apart.
  ColumnEstimate result;
  std::vector<ColumnId> ids = columns_of(expr);
  ids.resize(std::min(ids.size(), kMaxColumnsTraced));
  for (const ColumnId id : ids) {
    const ColumnEstimate argument = column(id, scope);
    if (argument.domain >= result.domain) result = argument;
  }
  result.range.reset();
  result.filterable = result.filterable && expr.kind == ExprKind::kCast;
  if (expr.type.id() == TypeId::kBoolean) result.distinct = result.domain = 2;
  return result;
}

std::optional<ColumnEstimate> Estimator::find_column(ColumnId id, const PlanNode& node) const {
  std::optional<ColumnEstimate> estimate;
  if (const std::optional<size_t> position = definition_position(node, id)) {
    if (open_definitions_++ == 0) followed_definitions_ = 0;
    estimate = ++followed_definitions_ <= kMaxDefinitionsFollowed ? defined_column(*position, node)
                                                                  : unknown_column(node);
    --open_definitions_;
  }
  for (size_t side = 0; !estimate && side < node.inputs.size(); ++side) {
    estimate = find_column(id, *node.inputs[side]);
    if (estimate && node.as<Join>() != nullptr) narrow_by_equal_keys(id, node, side, *estimate);
  }
  if (!estimate) return std::nullopt;
  if (const auto* scan = node.as<Scan>()) apply_own_filters(id, scan->filters, *estimate);
  if (const auto* filter = node.as<Filter>()) apply_own_filters(id, filter->conjuncts, *estimate);
  if (node.as<Limit>() != nullptr || node.as<TopN>() != nullptr) estimate->filterable = false;
  estimate->distinct = std::min(estimate->distinct, rows_of(node));
  return estimate;
}

ColumnEstimate Estimator::defined_column(size_t position, const PlanNode& node) const {
  if (const auto* scan = node.as<Scan>()) {
    ColumnEstimate estimate = table_column(*scan, scan->columns[position].index);
    estimate.origin = &node;
    return estimate;
  }
  if (const auto* project = node.as<Project>()) {
    return column(*project->columns[position].expr, *node.inputs[0]);
  }
  if (const auto* aggregate = node.as<Aggregate>();
      aggregate != nullptr && position < aggregate->keys.size()) {
    return column(*aggregate->keys[position].expr, *node.inputs[0]);
  }
  if (const auto* all = node.as<UnionAll>()) {
    ColumnEstimate result;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const auto branch = find_column(all->sources[i][position], *node.inputs[i]);
      if (branch && branch->domain >= result.domain) result = *branch;
    }
    // Most likely, each branch has a constant of its own.
    if (result.domain == 1) result.distinct = result.domain = static_cast<double>(node.inputs.size());
    result.origin = &node;
    return result;
  }
  if (const auto* read = node.as<SharedRead>()) {
    if (const PlanNode* with = shared_.find(*read)) {
      const ColumnId source = with->as<With>()->columns[read->positions[position]];
      ColumnEstimate estimate = find_column(source, *with->inputs[0]).value_or(ColumnEstimate{});
      estimate.origin = &node;
      estimate.filterable = false;
      return estimate;
    }
  }
  return unknown_column(node);
}

void Estimator::narrow_by_equal_keys(ColumnId id, const PlanNode& node, size_t side,
                                     ColumnEstimate& estimate) const {
  const Join& join = *node.as<Join>();
  if (keeps_unmatched(join.kind, side)) return;
  const auto narrow = [&](const ExprPtr& own, const ExprPtr& other) {
    if (!is_column(own) || own->column != id || !is_column(other)) return;
    if (const std::optional<ColumnEstimate> equal = find_column(other->column, *node.inputs[1 - side])) {
      estimate.distinct = std::min(estimate.distinct, equal->distinct);
      estimate.domain = std::min(estimate.domain, equal->domain);
      estimate.null_fraction = 0;
    }
  };
  for (const JoinKey& key : join.keys) side == 0 ? narrow(key.left, key.right) : narrow(key.right, key.left);
  for (const ExprPtr& condition : join.conditions) {
    if (!is_comparison(*condition, CompareOp::kEqual)) continue;
    narrow(condition->arguments[0], condition->arguments[1]);
    narrow(condition->arguments[1], condition->arguments[0]);
  }
}

double Estimator::groups(std::span<const ExprPtr> keys, const PlanNode& input) const {
  // Columns of one table have no more combinations than it has rows.
  std::map<const PlanNode*, double> by_origin;
  for (const ExprPtr& key : keys) {
    const ColumnEstimate estimate = column(*key, input);
    double& combinations = by_origin.try_emplace(estimate.origin, 1).first->second;
    combinations *= estimate.distinct;
    if (estimate.origin != nullptr) combinations = std::min(combinations, rows_of(*estimate.origin));
  }
  std::vector<double> factors;
  for (const auto& [origin, combinations] : by_origin) factors.push_back(combinations);
  std::ranges::sort(factors);  // So that rounding does not depend on addresses.
  double product = 1;
  for (const double factor : factors) product = std::min(product * factor, kMaxEstimate);
  return factors.size() > 1 ? values_drawn(product, rows_of(input)) : std::min(product, rows_of(input));
}

}  // namespace rabbet
