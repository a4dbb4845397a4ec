#include "plan/bind/values.h"

#include "expr/build.h"
#include "plan/bind/block.h"
#include "plan/bind/expression.h"
#include "plan/bind/plans.h"

namespace rabbet::bind {
namespace {

using Rows = std::vector<std::vector<ExprPtr>>;

ExprPtr bind_cell(const ast::Expr& syntax, const InsertColumn* target, const Context& context) {
  if (target != nullptr && syntax.as<ast::Default>() != nullptr) {
    return target->default_value ? target->default_value : null_constant();
  }
  ExprPtr cell = bind_expr(syntax, context);
  context.block->forbid(*cell, kFromLateStages, "VALUES");
  return cell;
}

Type type_of_column(const Rows& rows, size_t position) {
  std::vector<ExprPtr> cells;
  for (const std::vector<ExprPtr>& row : rows) cells.push_back(row[position]);
  // An integer in the first row keeps its type. Only later ones take the type of what they meet.
  if (cells.front()->type.is_integral()) cells.front() = null_constant(cells.front()->type);
  return common_column_type(cells);
}

// A Values node cannot hold subqueries, so each row is then a query of its own.
BoundQuery unite_rows(const Rows& rows, const Layout& columns, Block& block) {
  std::vector<BoundQuery> inputs;
  for (const std::vector<ExprPtr>& row : rows) {
    BoundQuery input{unit_plan(), copy_columns(columns, block.outer())};
    block.attach_subqueries(input.plan, row);
    Project project;
    for (size_t i = 0; i < row.size(); ++i) project.columns.push_back({input.columns[i], row[i]});
    input.plan = make_plan(std::move(project), std::move(input.plan));
    inputs.push_back(std::move(input));
  }
  return union_all(std::move(inputs), block.outer());
}

}  // namespace

BoundQuery bind_values(const ast::Values& values, std::span<const InsertColumn> targets,
                       const Context& context) {
  Block block(context, {});
  const Context inside = block.inside();
  Rows rows;
  for (const std::vector<ast::ExprPtr>& syntax : values.rows) {
    std::vector<ExprPtr>& row = rows.emplace_back();
    for (size_t i = 0; i < syntax.size(); ++i) {
      row.push_back(bind_cell(*syntax[i], targets.empty() ? nullptr : &targets[i], inside));
    }
  }
  Layout columns;
  for (size_t i = 0; i < rows.front().size(); ++i) {
    const Type type = targets.empty() ? type_of_column(rows, i) : targets[i].type;
    columns.push_back(context.new_column(type, "col" + std::to_string(i)));
    for (size_t row = 0; row < rows.size(); ++row) {
      rows[row][i] = located(values.rows[row][i]->span,
                             [&] { return make_cast(rows[row][i], type, context.functions()); });
    }
  }
  if (!block.subqueries.empty()) return unite_rows(rows, columns, block);
  return {make_plan(Values{columns, std::move(rows)}), columns};
}

}  // namespace rabbet::bind
