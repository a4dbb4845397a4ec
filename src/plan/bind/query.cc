#include "plan/bind/query.h"

#include <algorithm>
#include <unordered_set>

#include "base/limits.h"
#include "base/overloaded.h"
#include "catalog/inferred_tables.h"
#include "catalog/introspection.h"
#include "expr/build.h"
#include "expr/evaluator.h"
#include "expr/inspect.h"
#include "function/cast.h"
#include "plan/bind/block.h"
#include "plan/bind/cte.h"
#include "plan/bind/expression.h"
#include "plan/bind/from.h"
#include "plan/bind/plans.h"
#include "plan/bind/select.h"
#include "plan/bind/set_operation.h"
#include "plan/bind/star.h"
#include "plan/bind/values.h"
#include "plan/walk.h"
#include "sql/parser.h"

namespace rabbet::bind {
namespace {

// Later stages recurse over plans, which lists of CTEs, subqueries or windows make deep however flat the
// text.
constexpr size_t kMaxPlanDepth = 2 * kMaxNestingDepth;

// NULL is the same as leaving the clause out.
std::optional<uint64_t> bind_row_count(const ast::ExprPtr& syntax, const char* clause,
                                       const Context& context) {
  if (!syntax) return std::nullopt;
  return located(syntax->span, [&]() -> std::optional<uint64_t> {
    const Value count = cast_value(evaluate_now(*syntax, clause, context), TypeId::kBigInt);
    if (count.is_null()) return std::nullopt;
    if (count.as_integer() < 0) fail(std::string(clause) + " cannot be negative");
    return static_cast<uint64_t>(count.as_integer());
  });
}

// Keeps the rows up to the offset and a share of the total beyond it.
void limit_to_percentage(BoundQuery& query, const ast::Expr& syntax, uint64_t offset,
                         const Context& context) {
  const Value percent = cast_value(evaluate_now(syntax, "LIMIT", context), TypeId::kDouble);
  if (percent.is_null()) return;
  if (!(percent.as_real() >= 0 && percent.as_real() <= 100)) {
    fail_at(syntax.span, "a percentage must be from 0 to 100");
  }
  const ExprPtr number = add_window_column(query.plan, "row_number", {}, query.order, context);
  const ExprPtr total = add_window_column(query.plan, "count_star", {}, {}, context);
  const ExprPtr share =
      make_call("*", {total, make_constant(Value::real(TypeId::kDouble, percent.as_real() / 100))});
  const ExprPtr past_offset = make_call("-", {number, bigint_constant(static_cast<int64_t>(offset))});
  add_filter(query.plan, {make_compare(CompareOp::kLessEqual, past_offset, share)});
  add_sort(query.plan, {{number}});
}

void add_limit(BoundQuery& bound, const ast::Query& query, const Context& context) {
  Limit limit{.offset = bind_row_count(query.offset, "OFFSET", context).value_or(0)};
  if (query.limit_is_percentage) {
    limit_to_percentage(bound, *query.limit, limit.offset, context);
  } else {
    limit.count = bind_row_count(query.limit, "LIMIT", context);
  }
  if (limit.count || limit.offset > 0) bound.plan = make_plan(limit, std::move(bound.plan));
}

// The rules of the table that `query` reads whole, if it does.
std::shared_ptr<const TableRules> rules_of(const ast::Query& query, const BoundQuery& bound,
                                           const Context& context) {
  const auto* select = query.as<ast::Select>();
  if (select == nullptr || !select->from || select->items.size() != 1 ||
      !is_plain_star(*select->items[0].expr)) {
    return nullptr;
  }
  const auto* table = select->from->as<ast::NamedTable>();
  const bool reads_table =
      table != nullptr && bound.plan->inputs.size() == 1 && bound.plan->inputs[0]->as<Scan>() != nullptr;
  return reads_table ? find_relation(*table, context).rules : nullptr;
}

BoundQuery bind_describe(const ast::Describe& describe, SourceSpan span, const Context& context) {
  BoundQuery subject = bind_query(*describe.query, context);
  std::vector<Field> fields;
  for (const Column& column : subject.columns) fields.push_back({column.name, column.type});
  if (!describe.summarize) {
    if (const auto& inferred = context.catalog().parts().inferred) inferred->describe();
    return scan_table(describe_columns(fields, rules_of(*describe.query, subject, context).get()), "describe",
                      context);
  }
  const ast::Cte rows{.name = {std::string(kSummarized)}};
  BoundQuery summary;
  expand_definition("SUMMARIZE", span, context, [&](const Context& inside) {
    CteScope ctes(std::span(&rows, 1), false, inside);
    ctes.define(0, std::move(subject));
    summary = bind_query(*parse_query(summary_query(fields)), ctes.inside());
    ctes.wrap(summary.plan);
  });
  return summary;
}

BoundQuery bind_ordered_body(const ast::Query& query, const Context& context, Recursion* recursion) {
  const auto ordered = [&](BoundQuery rows) { return order_rows(std::move(rows), query.order_by, context); };
  return std::visit(
      Overloaded{
          [&](const ast::Select& select) { return bind_select(select, query.order_by, context); },
          [&](const ast::Values& values) { return ordered(bind_values(values, {}, context)); },
          [&](const ast::Describe& describe) {
            return ordered(bind_describe(describe, query.span, context));
          },
          [&](const ast::ShowTables&) {
            return ordered(scan_table(show_tables(context.catalog()), "tables", context));
          },
          [&](const ast::SetOperation& operation) {
            const bool may_recur = recursion != nullptr && operation.kind == ast::SetOperation::Kind::kUnion;
            BoundQuery rows = may_recur ? bind_recursive_union(operation, *recursion, context)
                                        : bind_set_operation(operation, context);
            const std::vector<ast::OrderItem> order_by =
                order_by_positions(query.order_by, operation, rows.columns);
            return order_rows(std::move(rows), order_by, context);
          },
      },
      query.body);
}

void check_recursive(const ast::Query& query, const CteScope& ctes, const Recursion& recursion) {
  if (!query.order_by.empty() || query.limit || query.offset) {
    fail_unsupported("a recursive CTE cannot have an ORDER BY, LIMIT or OFFSET",
                     "Put it on the query that reads the CTE.");
  }
  if (ctes.reads(recursion.id)) {
    fail("a recursive CTE can read itself only in the last term of its UNION",
         "Move the WITH that reads it into that term, in parentheses.");
  }
}

bool is_deeper_than(const PlanNode& node, size_t depth) {
  return depth == 0 || std::ranges::any_of(node.inputs, [&](const PlanPtr& input) {
           return is_deeper_than(*input, depth - 1);
         });
}

// Whether the plan defines every column and shared subplan that it reads.
bool stands_alone(PlanNode& plan) {
  std::unordered_set<ColumnId> columns;
  std::unordered_set<SharedId> shared;
  bool reads_outside = false;
  for_each_node(plan, [&](PlanNode& node) {
    for_each_column_defined(node, [&](const Column& column) { columns.insert(column.id); });
    if (const auto* with = node.as<With>()) shared.insert(with->id);
    if (const auto* recursive = node.as<Recursive>()) shared.insert(recursive->id);
    if (const auto* read = node.as<SharedRead>()) reads_outside = reads_outside || !shared.contains(read->id);
  });
  return !reads_outside &&
         std::ranges::all_of(columns_read(plan), [&](ColumnId id) { return columns.contains(id); });
}

// Runs `bind` with every CTE that it reads bound in place.
BoundQuery with_ctes_inlined(const Context& context, const std::function<BoundQuery()>& bind) {
  const bool before = std::exchange(context.statement->inline_ctes, true);
  BoundQuery query = bind();
  context.statement->inline_ctes = before;
  return query;
}

std::vector<std::vector<Value>> run(BoundQuery query, std::string_view what, const Context& context) {
  if (!stands_alone(*query.plan)) {
    fail_unsupported(std::string(what) + " cannot depend on the rows of a query around it");
  }
  return context.statement->environment.run_query(finish_query(std::move(query), context));
}

}  // namespace

BoundQuery bind_query(const ast::Query& query, const Context& context, Recursion* recursion) {
  return located(query.span, [&] {
    const DepthGuard guard(context);
    CteScope ctes(query.ctes, query.recursive, context);
    const Context inside = ctes.inside();
    BoundQuery bound = bind_ordered_body(query, inside, recursion);
    check_column_count(bound.columns.size(), "the query");
    if (recursion != nullptr && recursion->is_read) check_recursive(query, ctes, *recursion);
    add_limit(bound, query, inside);
    ctes.wrap(bound.plan);
    return bound;
  });
}

void rename_columns(Layout& columns, std::span<const ast::Name> aliases) {
  if (aliases.size() > columns.size()) {
    fail_at(aliases[columns.size()].span, "there are " + std::to_string(aliases.size()) + " names for " +
                                              count_of(columns.size(), "column"));
  }
  for (size_t i = 0; i < aliases.size(); ++i) columns[i].name = aliases[i].text;
}

Query finish_query(BoundQuery query, const Context& context) {
  if (is_deeper_than(*query.plan, kMaxPlanDepth)) {
    fail("the query has more than " + std::to_string(kMaxPlanDepth) +
             " steps that each build on the one before",
         "Store part of it with CREATE TABLE AS.");
  }
  return {std::move(query.plan), std::move(query.columns), context.statement->columns,
          context.statement->next_shared_id};
}

std::vector<std::vector<Value>> run_now(std::string_view what, const Context& context,
                                        const std::function<BoundQuery()>& bind) {
  return run(with_ctes_inlined(context, bind), what, context);
}

Value evaluate_now(const ast::Expr& syntax, std::string_view what, const Context& context) {
  ExprPtr value;
  BoundQuery query = with_ctes_inlined(context, [&]() -> BoundQuery {
    Block block(context, {});
    value = bind_expr(syntax, block.inside());
    block.forbid(*value, kFromLateStages, what);
    const Column column = context.new_column(value->type, "value");
    PlanPtr plan = unit_plan();
    block.attach_subqueries(plan, std::span(&value, 1));
    return {make_plan(Project{{{column, value}}}, std::move(plan)), {column}};
  });
  return located(syntax.span, [&] {
    return columns_of(*value).empty() ? evaluate_constant(value) : run(std::move(query), what, context)[0][0];
  });
}

}  // namespace rabbet::bind
