#include "plan/walk.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/overloaded.h"
#include "expr/build.h"
#include "expr/inspect.h"

namespace rabbet {
namespace {

// The visitors only read through it, so that one list of each node's parts serves both kinds of caller.
PlanNode& for_reading(const PlanNode& node) { return const_cast<PlanNode&>(node); }

// The inputs whose columns come out of `node` beside those that it defines.
std::span<const PlanPtr> inputs_passed_on(const PlanNode& node) {
  const std::span<const PlanPtr> inputs = node.inputs;
  if (const auto* join = node.as<Join>()) {
    if (!gives_left(join->kind)) return inputs.last(1);
    return gives_right(join->kind) ? inputs : inputs.first(1);
  }
  if (node.as<With>() != nullptr) return inputs.last(1);
  const bool replaces_columns = node.as<Project>() != nullptr || node.as<Aggregate>() != nullptr ||
                                node.as<Expand>() != nullptr || node.as<UnionAll>() != nullptr ||
                                node.as<Recursive>() != nullptr;
  return replaces_columns ? std::span<const PlanPtr>() : inputs;
}

void for_each_output(const PlanNode& node, const std::function<void(Column&)>& visit) {
  for (const PlanPtr& input : inputs_passed_on(node)) for_each_output(*input, visit);
  for_each_column_defined(for_reading(node), visit);
}

class PlanCopier {
 public:
  PlanCopier(Query& query, std::unordered_map<ColumnId, Column>& renamed) : query_(query), renamed_(renamed) {
    for (const auto& [id, column] : renamed) references_[id] = make_column(column);
  }

  PlanPtr copy(const PlanNode& node) {
    PlanPtr result = make_plan(PlanNode::Operation(node.operation));
    result->estimated_rows = node.estimated_rows;
    rename_shared(*result);
    for (const PlanPtr& input : node.inputs) result->inputs.push_back(copy(*input));
    rename_defined(*result);
    for_each_expr(*result, [&](ExprPtr& expr) { expr = substitute(expr, references_); });
    for_each_bare_id(*result, [&](ColumnId& id) {
      if (const auto found = renamed_.find(id); found != renamed_.end()) id = found->second.id;
    });
    return result;
  }

 private:
  void rename_shared(PlanNode& node) {
    const auto define = [&](SharedId& id) { id = shared_[id] = query_.next_shared_id++; };
    if (auto* with = node.as<With>()) define(with->id);
    if (auto* recursive = node.as<Recursive>()) define(recursive->id);
    if (auto* read = node.as<SharedRead>(); read != nullptr && shared_.contains(read->id)) {
      read->id = shared_[read->id];
    }
  }

  void rename_defined(PlanNode& node) {
    // A column that a node both reads from an input and gives is only passed on.
    std::vector<ColumnId> read;
    if (!node.inputs.empty()) for_each_column_read(node, [&](ColumnId id) { read.push_back(id); });
    std::ranges::sort(read);
    for_each_column_defined(node, [&](Column& column) {
      if (!std::ranges::binary_search(read, column.id)) {
        const Column fresh = query_.columns.make(column.type, column.name);
        renamed_[column.id] = fresh;
        references_[column.id] = make_column(fresh);
      }
      if (const auto found = renamed_.find(column.id); found != renamed_.end()) column.id = found->second.id;
    });
  }

  Query& query_;
  std::unordered_map<ColumnId, Column>& renamed_;
  Substitution references_;
  std::unordered_map<SharedId, SharedId> shared_;
};

// Leads a visitor to the expressions in any part of a node.
class ExprWalker {
 public:
  explicit ExprWalker(const std::function<void(ExprPtr&)>& visit) : visit_(visit) {}

  template <typename... Parts>
  void operator()(Parts&... parts) const {
    (walk(parts), ...);
  }

 private:
  void walk(ExprPtr& expr) const {
    if (expr) visit_(expr);
  }
  void walk(Assignment& assignment) const { walk(assignment.expr); }
  void walk(SortKey& key) const { walk(key.expr); }
  void walk(JoinKey& key) const { (*this)(key.left, key.right); }
  void walk(AggregateCall& call) const { (*this)(call.arguments, call.filter); }
  void walk(WindowCall& call) const {
    (*this)(call.arguments, call.filter, call.frame.start.offset, call.frame.end.offset);
  }
  template <typename Part>
  void walk(std::vector<Part>& parts) const {
    for (Part& part : parts) walk(part);
  }

  const std::function<void(ExprPtr&)>& visit_;
};

}  // namespace

bool gives_left(JoinKind kind) {
  return kind != JoinKind::kRightSemi && kind != JoinKind::kRightAnti && kind != JoinKind::kRightMark;
}

bool gives_right(JoinKind kind) {
  return kind != JoinKind::kSemi && kind != JoinKind::kAnti && kind != JoinKind::kMark;
}

Layout output_columns(const PlanNode& node) {
  Layout columns;
  for_each_output(node, [&](const Column& column) { columns.push_back(column); });
  return columns;
}

ColumnSet output_set(const PlanNode& node) {
  ColumnSet columns;
  for_each_output(node, [&](const Column& column) { columns.add(column.id); });
  return columns;
}

void for_each_node(const PlanNode& root, const std::function<void(const PlanNode&)>& visit) {
  for (const PlanPtr& input : root.inputs) for_each_node(*input, visit);
  visit(root);
}

void rewrite_nodes(PlanPtr& root, const std::function<void(PlanPtr&)>& rewrite) {
  for (PlanPtr& input : root->inputs) rewrite_nodes(input, rewrite);
  check_interrupt();
  rewrite(root);
}

void for_each_expr(PlanNode& node, const std::function<void(ExprPtr&)>& visit) {
  const ExprWalker walk(visit);
  std::visit(Overloaded{
                 [&](Scan& scan) { walk(scan.filters); },
                 [&](Values& values) { walk(values.rows); },
                 [&](Filter& filter) { walk(filter.conjuncts); },
                 [&](Project& project) { walk(project.columns); },
                 [&](Aggregate& aggregate) { walk(aggregate.keys, aggregate.calls); },
                 [&](Expand& expand) { walk(expand.variants); },
                 [&](Join& join) { walk(join.keys, join.conditions, join.comparison, join.as_of); },
                 [&](Sort& sort) { walk(sort.keys); },
                 [&](TopN& top) { walk(top.keys); },
                 [&](Window& window) { walk(window.partition_by, window.order_by, window.calls); },
                 [&](Unnest& unnest) { walk(unnest.lists); },
                 [](auto& /*without_expressions*/) {},
             },
             node.operation);
}

void for_each_expr(const PlanNode& node, const std::function<void(const ExprPtr&)>& visit) {
  for_each_expr(for_reading(node), [&](ExprPtr& expr) { visit(expr); });
}

void for_each_bare_id(PlanNode& node, const std::function<void(ColumnId&)>& visit) {
  const auto visit_all = [&](std::vector<ColumnId>& ids) {
    for (ColumnId& id : ids) visit(id);
  };
  std::visit(Overloaded{
                 [&](Scan& scan) {
                   for (Scan::FilterUse& use : scan.key_filters) visit(use.column);
                   if (scan.threshold) visit(scan.threshold->column);
                 },
                 [&](Fetch& fetch) { visit(fetch.row_id); },
                 [&](UnionAll& all) { std::ranges::for_each(all.sources, visit_all); },
                 [&](Recursive& recursive) { std::ranges::for_each(recursive.sources, visit_all); },
                 [&](With& with) { visit_all(with.columns); },
                 [](auto& /*without_ids*/) {},
             },
             node.operation);
}

void for_each_column_read(const PlanNode& node, const std::function<void(ColumnId)>& visit) {
  for_each_expr(node, [&](const ExprPtr& expr) {
    for_each_column(*expr, [&](const Expr& reference) { visit(reference.column); });
  });
  for_each_bare_id(for_reading(node), [&](ColumnId id) { visit(id); });
}

void for_each_column_defined(PlanNode& node, const std::function<void(Column&)>& visit) {
  const Overloaded walk{
      [&](Layout& columns) {
        for (Column& column : columns) visit(column);
      },
      [&](std::optional<Column>& column) {
        if (column) visit(*column);
      },
      [&]<typename Part>(std::vector<Part>& parts) {
        for (Part& part : parts) {
          if constexpr (requires { part.output; }) {
            visit(part.output);
          } else {
            visit(part.column);
          }
        }
      },
  };
  std::visit(Overloaded{
                 [&](Aggregate& aggregate) {
                   walk(aggregate.keys);
                   walk(aggregate.calls);
                   walk(aggregate.set_number);
                 },
                 [&](Join& join) { walk(join.mark); },
                 [&](Window& window) { walk(window.calls); },
                 [&](Unnest& unnest) {
                   walk(unnest.lists);
                   walk(unnest.ordinality);
                 },
                 [&](Fetch& fetch) {
                   if (!fetch.deferral) walk(fetch.columns);
                 },
                 [&](Limit& limit) {
                   if (limit.total) walk(limit.total->column);
                 },
                 [&](TopN& top) {
                   if (top.total) walk(top.total->column);
                 },
                 [](With& /*names_columns_of_its_input*/) {},
                 [&](auto& other) {
                   if constexpr (requires { other.columns; }) walk(other.columns);
                 },
             },
             node.operation);
}

std::optional<size_t> definition_position(const PlanNode& node, ColumnId id) {
  std::optional<size_t> position;
  size_t next = 0;
  for_each_column_defined(for_reading(node), [&](const Column& column) {
    if (column.id == id) position = next;
    ++next;
  });
  return position;
}

PlanPtr copy_plan(const PlanNode& node, Query& query, std::unordered_map<ColumnId, Column>& renamed) {
  return PlanCopier(query, renamed).copy(node);
}

}  // namespace rabbet
