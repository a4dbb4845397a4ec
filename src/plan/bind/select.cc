#include "plan/bind/select.h"

#include <algorithm>
#include <unordered_set>

#include "base/limits.h"
#include "expr/build.h"
#include "expr/inspect.h"
#include "plan/bind/block.h"
#include "plan/bind/expression.h"
#include "plan/bind/from.h"
#include "plan/bind/grouping.h"
#include "plan/bind/order_by.h"
#include "plan/bind/partitions.h"
#include "plan/bind/plans.h"
#include "plan/bind/star.h"
#include "plan/bind/unnest.h"
#include "plan/bind/window.h"
#include "sql/printer.h"

namespace rabbet::bind {
namespace {

// The clauses that follow GROUP BY.
struct Outputs {
  std::vector<ExprPtr> items;
  ExprPtr having;
  ExprPtr qualify;
  bool distinct = false;
  std::vector<ExprPtr> distinct_on;
  std::vector<SortKey> order;

  std::vector<ExprPtr*> expressions() {
    std::vector<ExprPtr*> all;
    for (ExprPtr& item : items) all.push_back(&item);
    all.insert(all.end(), {&having, &qualify});
    for (ExprPtr& key : distinct_on) all.push_back(&key);
    for (SortKey& key : order) all.push_back(&key.expr);
    return all;
  }
};

// The Project of a select list, with further columns for what only ORDER BY or DISTINCT ON needs.
class Projection {
 public:
  explicit Projection(Block& block) : block_(block) {}

  // A column of its own, even where an earlier one has the same value.
  Column add(const ExprPtr& value, const std::string& name) {
    const bool passes = value->kind == ExprKind::kColumn && block_.owns(value->column) &&
                        passed_.insert(value->column).second;
    Column column =
        passes ? Column{value->column, value->type, name} : block_.outer().new_column(value->type, name);
    project_.columns.push_back({column, value});
    by_identity_.emplace(value.get(), column);
    if (values_.insert(value) == by_value_.size()) by_value_.push_back(column);
    return column;
  }

  Column find_or_add(const ExprPtr& value) {
    if (const auto found = by_identity_.find(value.get()); found != by_identity_.end()) return found->second;
    if (const auto position = values_.find(value)) return by_value_[*position];
    return add(value, value->kind == ExprKind::kColumn ? value->name : "key");
  }

  void add_to(PlanPtr& plan) {
    for (const Assignment& column : project_.columns) {
      block_.attach_subqueries(plan, std::span(&column.expr, 1));
    }
    plan = make_plan(std::move(project_), std::move(plan));
  }

 private:
  Block& block_;
  Project project_;
  std::unordered_set<ColumnId> passed_;
  std::unordered_map<const Expr*, Column> by_identity_;  // Tells two calls of random() apart.
  ExprIndex values_;
  Layout by_value_;
};

Source bind_input(const ast::Select& select, Context context) {
  if (!select.from) return {unit_plan()};
  const Reader reader(select, context);
  context.reader = &reader;
  return bind_from(*select.from, context);
}

// The number of columns that an UNNEST gives depends on its type, so it is bound at once.
void declare_unnest(const SelectItem& item, Block& block) {
  const std::vector<NamedValue> columns =
      located(item.syntax->span, [&] { return bind_unnest_item(*item.syntax, block.inside()); });
  for (const auto& [field, value] : columns) {
    block.add_item(
        {field.empty() ? item.name : field, item.syntax, item.is_aliased || !field.empty(), value});
  }
}

void declare_items(std::span<const ast::NamedExpr> items, Block& block) {
  for (const auto& [syntax, alias] : items) {
    for (SelectItem& item : expand_stars(syntax, alias.text, block.inside())) {
      if (item.name.empty()) item.name = ast::column_name(*item.syntax);
      if (is_unnest_call(*item.syntax)) {
        declare_unnest(item, block);
      } else {
        block.add_item(std::move(item));
      }
      check_column_count(block.items().size(), "the query");
    }
  }
  if (block.items().empty()) fail_at(items.front().expr->span, "no column is left to select");
}

// A condition with COLUMNS() in it must hold for each column.
ExprPtr bind_filter(const ast::ExprPtr& syntax, std::string_view clause, Origins forbidden,
                    const Context& context) {
  const auto* operation = syntax->as<ast::Operation>();
  const bool is_and = operation != nullptr && operation->op == ast::Operator::kAnd;
  if (const auto* star = syntax->as<ast::Star>(); star != nullptr && !star->columns) {
    bind_expr(*syntax, context);
  }
  std::vector<ExprPtr> conjuncts;
  for (const ast::ExprPtr& part : is_and ? std::span(syntax->args) : std::span(&syntax, 1)) {
    for (const SelectItem& item : expand_stars(part, "", context)) {
      conjuncts.push_back(bind_condition(*item.syntax, context));
      context.block->forbid(*conjuncts.back(), forbidden, clause);
    }
  }
  return make_and(std::move(conjuncts));
}

Outputs bind_outputs(const ast::Select& select, std::span<const ast::OrderItem> order_by, Block& block) {
  Outputs outputs{.distinct = select.distinct};
  for (size_t i = 0; i < block.items().size(); ++i) outputs.items.push_back(block.item_value(i));
  if (select.having) {
    Context context = block.inside();
    context.in_having = true;
    outputs.having = bind_filter(select.having, "HAVING", kFromWindow | kFromUnnest, context);
  }
  if (select.qualify) {
    outputs.qualify = bind_filter(select.qualify, "QUALIFY", kFromUnnest, block.inside());
    if (block.windows.empty()) {
      fail_at(select.qualify->span, "QUALIFY needs a window function, in itself or in the select list",
              "Use WHERE or HAVING.");
    }
  }
  outputs.distinct_on = bind_distinct_on(select.distinct_on, block);
  outputs.order = bind_order_by(order_by, block);
  return outputs;
}

// Keeps any one row for each value of `keys`.
void keep_any_row(BoundQuery& query, const Layout& keys, const Context& context) {
  std::unordered_set<ColumnId> seen;
  const auto unseen = [&](Layout columns) {
    std::erase_if(columns, [&](const Column& column) { return !seen.insert(column.id).second; });
    return columns;
  };
  Layout before = unseen(keys);
  const Layout others = unseen(query.columns);
  BoundQuery distinct = distinct_rows(std::move(query.plan), before, others, context);
  before.insert(before.end(), others.begin(), others.end());
  std::unordered_map<ColumnId, Column> after;
  for (size_t i = 0; i < before.size(); ++i) after.emplace(before[i].id, distinct.columns[i]);
  query.plan = std::move(distinct.plan);
  for (Column& column : query.columns) column.id = after.at(column.id).id;
  for (SortKey& key : query.order) key.expr = make_column(after.at(key.expr->column));
}

void keep_distinct(BoundQuery& query, const Layout& keys, const Context& context) {
  const std::vector<ColumnId> ids = ids_of(keys);
  const std::unordered_set<ColumnId> key_ids(ids.begin(), ids.end());
  std::vector<SortKey> preference = query.order;
  std::erase_if(preference, [&](const SortKey& key) { return key_ids.contains(key.expr->column); });
  if (preference.empty()) return keep_any_row(query, keys, context);
  const ExprPtr number =
      add_window_column(query.plan, "row_number", references_to(keys), preference, context);
  add_filter(query.plan, {make_compare(CompareOp::kEqual, number, bigint_constant(1))});
}

BoundQuery build_plan(PlanPtr plan, Outputs outputs, Block& block) {
  if (block.grouping.present || !block.aggregates.empty() || outputs.having) {
    add_aggregation(plan, outputs.expressions(), block);
  }
  if (outputs.having) block.apply_condition(plan, outputs.having);
  add_windows(plan, block);
  if (outputs.qualify) block.apply_condition(plan, outputs.qualify);
  add_unnests(plan, block);

  BoundQuery query;
  Projection projection(block);
  for (size_t i = 0; i < outputs.items.size(); ++i) {
    query.columns.push_back(projection.add(outputs.items[i], block.items()[i].name));
  }
  Layout distinct_keys;
  for (const ExprPtr& key : outputs.distinct_on) distinct_keys.push_back(projection.find_or_add(key));
  for (const auto& [key, order] : outputs.order) {
    if (!is_foldable(*key)) query.order.push_back({make_column(projection.find_or_add(key)), order});
  }
  projection.add_to(plan);
  query.plan = std::move(plan);

  if (outputs.distinct) {
    keep_distinct(query, distinct_keys.empty() ? Layout(query.columns) : distinct_keys, block.outer());
  }
  add_sort(query.plan, query.order);
  return query;
}

}  // namespace

BoundQuery bind_select(const ast::Select& select, std::span<const ast::OrderItem> order_by,
                       const Context& context) {
  Source from = bind_input(select, context);
  if (select.sample) add_sample(from.plan, *select.sample, context);
  // On the heap, as queries nest deeply.
  const auto block = std::make_unique<Block>(context, std::move(from.scope));
  declare_windows(select.windows, *block);
  declare_items(select.items, *block);
  if (select.where) {
    block->apply_condition(from.plan, bind_filter(select.where, "WHERE", kFromLateStages, block->inside()));
  }
  block->bare_uses.clear();
  bind_group_by(select.group_by, *block);
  if (!select.group_by.all) block->bare_uses.clear();
  return build_plan(std::move(from.plan), bind_outputs(select, order_by, *block), *block);
}

BoundQuery order_rows(BoundQuery query, std::span<const ast::OrderItem> order_by, const Context& context) {
  if (order_by.empty()) return query;
  const auto block = std::make_unique<Block>(context, Scope("result", query.columns, *query.plan));
  for (const Column& column : query.columns) {
    block->add_item({column.name, nullptr, false, make_column(column)});
  }
  return build_plan(std::move(query.plan), bind_outputs({}, order_by, *block), *block);
}

}  // namespace rabbet::bind
