#include "plan/properties.h"

#include <algorithm>
#include <map>

#include "expr/inspect.h"
#include "plan/expr_facts.h"
#include "plan/predicates.h"
#include "plan/walk.h"

namespace rabbet {
namespace {

// No query lives to count further.
constexpr Facts kCountFacts{.nullable = false, .range = Range{0, Int128{1} << 60}};

Facts table_facts(const Table& table, const ScanColumn& column) {
  if (column.index == ScanColumn::kRowId) return {.nullable = false};
  const ColumnStatistics statistics = table.statistics(column.index);
  return {.nullable = statistics.null_count != 0, .range = stored_range(statistics)};
}

// The conjuncts that every row of `node` has just passed.
std::span<const ExprPtr> conjuncts_passed(const PlanNode& node) {
  if (const auto* scan = node.as<Scan>()) return scan->filters;
  if (const auto* filter = node.as<Filter>()) return filter->conjuncts;
  const auto* join = node.as<Join>();
  if (join != nullptr && !keeps_unmatched(join->kind, 0) && !keeps_unmatched(join->kind, 1)) {
    return join->conditions;
  }
  return {};
}

bool counts_rows(WindowKind kind) {
  return kind == WindowKind::kRowNumber || kind == WindowKind::kRank || kind == WindowKind::kDenseRank;
}

// The columns of a projection's input that `columns` of its output are copies of.
ColumnSet sources_of(const Project& project, const ColumnSet& columns) {
  ColumnSet sources;
  for (const auto& [column, expr] : project.columns) {
    if (columns.contains(column.id) && is_column(expr)) sources.add(expr->column);
  }
  return sources;
}

// One question about a plan. The paths to a node can double with each step above it, so facts are remembered,
// and the search for keys gives up in time.
class Inquiry {
 public:
  explicit Inquiry(const SharedPlans& shared) : shared_(shared) {}

  ExprFacts output_facts(const Expr& expr, const PlanNode& node) {
    return derive_facts(expr, [&](ColumnId id) { return column_facts(id, node).value_or(Facts{}); });
  }
  Facts input_facts(const Expr& expr, const PlanNode& node);
  bool is_unique(const PlanNode& node, const ColumnSet& columns);
  bool matches_once(const PlanNode& join, size_t side);

 private:
  // Nothing if neither `node` nor a node below it defines the column.
  std::optional<Facts> column_facts(ColumnId id, const PlanNode& node);
  std::optional<Facts> defined_facts(ColumnId id, const PlanNode& node);
  std::optional<Facts> computed_facts(size_t index, const PlanNode& node);
  Facts call_facts(const AggregateCall& call, const PlanNode& node);

  const SharedPlans& shared_;
  std::map<std::pair<const PlanNode*, ColumnId>, Facts> known_;
  size_t visits_ = 0;
};

Facts Inquiry::input_facts(const Expr& expr, const PlanNode& node) {
  return derive_facts(expr, [&](ColumnId id) {
    for (const PlanPtr& input : node.inputs) {
      if (const std::optional<Facts> facts = column_facts(id, *input)) return *facts;
    }
    return node.as<Scan>() != nullptr ? defined_facts(id, node).value_or(Facts{}) : Facts{};
  });
}

std::optional<Facts> Inquiry::column_facts(ColumnId id, const PlanNode& node) {
  std::optional<Facts> facts = defined_facts(id, node);
  const auto* join = node.as<Join>();
  for (size_t side = 0; !facts && side < node.inputs.size(); ++side) {
    facts = column_facts(id, *node.inputs[side]);
    if (facts && join != nullptr && pads_with_nulls(join->kind, side)) facts->nullable = true;
  }
  if (facts && facts->nullable && rejects_nulls(conjuncts_passed(node), ColumnSet({&id, 1}))) {
    facts->nullable = false;
  }
  return facts;
}

std::optional<Facts> Inquiry::defined_facts(ColumnId id, const PlanNode& node) {
  const std::optional<size_t> position = definition_position(node, id);
  if (!position) return std::nullopt;
  if (const auto* scan = node.as<Scan>()) return table_facts(*scan->table, scan->columns[*position]);
  if (const auto found = known_.find({&node, id}); found != known_.end()) return found->second;
  return known_[{&node, id}] = computed_facts(*position, node).value_or(Facts{});
}

std::optional<Facts> Inquiry::computed_facts(size_t index, const PlanNode& node) {
  if (const auto* project = node.as<Project>()) return input_facts(*project->columns[index].expr, node);
  if (const auto* aggregate = node.as<Aggregate>()) {
    const size_t keys = aggregate->keys.size();
    if (index >= keys + aggregate->calls.size()) return Facts{};
    if (index >= keys) return call_facts(aggregate->calls[index - keys], node);
    Facts facts = input_facts(*aggregate->keys[index].expr, node);
    facts.nullable = facts.nullable || !aggregate->grouping_sets.empty();
    return facts;
  }
  if (const auto* window = node.as<Window>()) {
    return counts_rows(window->calls[index].kind) ? kCountFacts : Facts{};
  }
  if (const auto* all = node.as<UnionAll>()) {
    std::optional<Facts> facts;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Facts branch = column_facts(all->sources[i][index], *node.inputs[i]).value_or(Facts{});
      facts = facts ? either(*facts, branch) : branch;
    }
    return facts;
  }
  if (const auto* read = node.as<SharedRead>()) {
    if (const PlanNode* with = shared_.find(*read)) {
      return column_facts(with->as<With>()->columns[read->positions[index]], *with->inputs[0]);
    }
  }
  return Facts{};
}

Facts Inquiry::call_facts(const AggregateCall& call, const PlanNode& node) {
  const std::string& name = call.function->signature().name;
  if (name == "count" || name == "count_star") return kCountFacts;
  if ((name == "min" || name == "max") && call.arguments[0]->type == call.output.type) {
    return {.range = input_facts(*call.arguments[0], node).range};
  }
  return {};
}

bool Inquiry::is_unique(const PlanNode& node, const ColumnSet& columns) {
  constexpr size_t kMaxVisits = 10'000;
  if (++visits_ > kMaxVisits) return false;
  if (const auto* scan = node.as<Scan>())
    return scan->table->knows_row_count() && scan->table->row_count() <= 1;
  if (const auto* values = node.as<Values>()) return values->rows.size() <= 1;
  if (const auto* project = node.as<Project>()) {
    return is_unique(*node.inputs[0], sources_of(*project, columns));
  }
  if (const auto* aggregate = node.as<Aggregate>()) {
    return aggregate->grouping_sets.empty() &&
           std::ranges::all_of(aggregate->keys,
                               [&](const Assignment& key) { return columns.contains(key.column.id); });
  }
  if (const auto* join = node.as<Join>()) {
    if (!gives_right(join->kind) || join->kind == JoinKind::kSingle) {
      return is_unique(*node.inputs[0], columns);
    }
    if (!gives_left(join->kind)) return is_unique(*node.inputs[1], columns);
    const auto stays_unique = [&](size_t side) {
      return !pads_with_nulls(join->kind, side) && is_unique(*node.inputs[side], columns) &&
             matches_once(node, 1 - side);
    };
    return stays_unique(0) || stays_unique(1);
  }
  if (const auto* read = node.as<SharedRead>()) {
    const PlanNode* with = shared_.find(*read);
    if (with == nullptr) return false;
    ColumnSet sources;
    for (size_t i = 0; i < read->columns.size(); ++i) {
      if (columns.contains(read->columns[i].id)) sources.add(with->as<With>()->columns[read->positions[i]]);
    }
    return is_unique(*with->inputs[0], sources);
  }
  if (const auto* limit = node.as<Limit>(); limit != nullptr && limit->count && *limit->count <= 1) {
    return true;
  }
  if (const auto* window = node.as<Window>(); window != nullptr && window->partition_by.empty()) {
    const auto numbers_rows = [&](const WindowCall& call) {
      return call.kind == WindowKind::kRowNumber && call.arguments.empty() &&
             columns.contains(call.output.id);
    };
    if (std::ranges::any_of(window->calls, numbers_rows)) return true;
  }
  const bool repeats_no_row = node.as<Filter>() != nullptr || node.as<Sort>() != nullptr ||
                              node.as<TopN>() != nullptr || node.as<Limit>() != nullptr ||
                              node.as<Window>() != nullptr || node.as<With>() != nullptr;
  return repeats_no_row && is_unique(*node.inputs.back(), columns);
}

bool Inquiry::matches_once(const PlanNode& join, size_t side) {
  const ColumnSet columns = output_set(*join.inputs[side]);
  ColumnSet keys;
  for (const ExprPtr& condition : join.as<Join>()->conditions) {
    if (!is_equality(*condition)) continue;
    const std::optional<SidedComparison> sides = split_sides(*condition, columns);
    if (sides && is_column(sides->right)) keys.add(sides->right->column);
  }
  return is_unique(*join.inputs[side], keys);
}

}  // namespace

SharedPlans::SharedPlans(const PlanNode& root) {
  for_each_node(root, [&](const PlanNode& node) {
    if (const auto* with = node.as<With>()) withs_[with->id] = &node;
  });
}

const PlanNode* SharedPlans::find(const SharedRead& read) const {
  const auto found = withs_.find(read.id);
  return found == withs_.end() ? nullptr : found->second;
}

Facts Properties::output_facts(const Expr& expr, const PlanNode& node) const {
  return Inquiry(shared_).output_facts(expr, node);
}

Facts Properties::input_facts(const Expr& expr, const PlanNode& node) const {
  return Inquiry(shared_).input_facts(expr, node);
}

bool Properties::may_fail(const Expr& expr, const PlanNode& node) const {
  return is_fallible(expr) && Inquiry(shared_).output_facts(expr, node).may_fail;
}

bool Properties::is_movable(const Expr& expr, const PlanNode& node) const {
  return !is_volatile(expr) && !may_fail(expr, node);
}

bool Properties::is_unique(const PlanNode& node, const ColumnSet& columns) const {
  return Inquiry(shared_).is_unique(node, columns);
}

bool Properties::matches_once(const PlanNode& join, size_t side) const {
  return Inquiry(shared_).matches_once(join, side);
}

std::optional<Range> stored_range(const ColumnStatistics& statistics) {
  const auto is_stored_integer = [](const std::optional<Value>& bound) {
    return bound && !bound->is_null() && is_integer(bound->type().physical());
  };
  if (!is_stored_integer(statistics.min) || !is_stored_integer(statistics.max)) return std::nullopt;
  return Range{statistics.min->as_integer(), statistics.max->as_integer()};
}

bool has_exactly_one_row(const PlanNode& node) {
  if (const auto* values = node.as<Values>()) return values->rows.size() == 1;
  if (const auto* aggregate = node.as<Aggregate>()) {
    return aggregate->keys.empty() && aggregate->grouping_sets.empty();
  }
  if (const auto* join = node.as<Join>()) {
    return join->kind == JoinKind::kSingle && has_exactly_one_row(*node.inputs[0]);
  }
  if (node.as<Project>() != nullptr || node.as<With>() != nullptr) {
    return has_exactly_one_row(*node.inputs.back());
  }
  return false;
}

bool is_volatile(const PlanNode& node) {
  bool found = false;
  for_each_node(node, [&](const PlanNode& part) {
    found = found || part.as<Sample>() != nullptr;
    for_each_expr(part, [&](const ExprPtr& expr) { found = found || is_volatile(*expr); });
  });
  return found;
}

bool keeps_unmatched(JoinKind kind, size_t side) {
  switch (kind) {
    case JoinKind::kFull: return true;
    case JoinKind::kLeft:
    case JoinKind::kAnti:
    case JoinKind::kMark:
    case JoinKind::kSingle: return side == 0;
    case JoinKind::kRight:
    case JoinKind::kRightAnti:
    case JoinKind::kRightMark: return side == 1;
    default: return false;
  }
}

bool pads_with_nulls(JoinKind kind, size_t side) {
  return gives_left(kind) && gives_right(kind) && keeps_unmatched(kind, 1 - side);
}

}  // namespace rabbet
