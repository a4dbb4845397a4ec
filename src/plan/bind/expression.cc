#include "plan/bind/expression.h"

#include <algorithm>

#include "base/overloaded.h"
#include "expr/build.h"
#include "expr/inspect.h"
#include "plan/bind/block.h"
#include "plan/bind/call.h"
#include "plan/bind/column_reference.h"
#include "plan/bind/comparison.h"
#include "plan/bind/lambda.h"
#include "plan/bind/literal.h"
#include "plan/bind/subquery.h"
#include "sql/parser.h"
#include "sql/printer.h"
#include "sql/type_name.h"

namespace rabbet::bind {
namespace {

constexpr size_t kMaxRepeatedNodes = 200;
constexpr size_t kMaxExpandedNodes = 2'000'000;
// Implicit casts can double the depth of what the parser accepts.
constexpr size_t kMaxExpandedDepth = 2 * kMaxNestingDepth;

// Stops as soon as the answer is no, so it is cheap however large the tree.
bool fits(const Expr& expr, size_t& nodes_left, size_t depth_left) {
  if (nodes_left == 0 || depth_left == 0) return false;
  --nodes_left;
  return std::ranges::all_of(
      expr.arguments, [&](const ExprPtr& argument) { return fits(*argument, nodes_left, depth_left - 1); });
}

ExprPtr bind_parameter(const ast::Parameter& parameter, const Context& context) {
  const std::span<const Value> values = context.statement->environment.parameters;
  if (parameter.index >= values.size() || context.use_site) {
    throw Error(ErrorKind::kInvalidInput, "no value was given for parameter $" + parameter.name);
  }
  const Value& value = values[parameter.index];
  const bool adapts = !value.is_null() && (value.type() == TypeId::kVarchar || value.type().is_integral());
  return adapts ? make_literal(value) : make_constant(value);
}

ExprPtr bind_case(const ast::Expr& syntax, const Context& context) {
  std::vector<ExprPtr> parts = bind_exprs(syntax.args, context);
  if (!syntax.as<ast::Case>()->has_operand) return make_case(std::move(parts), context.functions());
  return evaluate_once(parts.front(), context, [&](const ExprPtr& operand) {
    std::vector<ExprPtr> branches(parts.begin() + 1, parts.end());
    for (size_t i = 0; i + 1 < branches.size(); i += 2) {
      branches[i] = make_compare(CompareOp::kEqual, operand, branches[i], context.functions());
    }
    return make_case(std::move(branches), context.functions());
  });
}

ExprPtr bind_cast(const ast::Expr& syntax, const Context& context) {
  const ast::Cast& cast = *syntax.as<ast::Cast>();
  const Type type = bind_type(cast.type);
  ExprPtr operand = bind_expr(*syntax.args.front(), context);
  // A literal that is given a type no longer adapts to what it meets.
  if (operand->is_literal && operand->type == type) return make_constant(operand->value);
  return (cast.is_try ? make_try_cast : make_cast)(std::move(operand), type, context.functions());
}

ExprPtr bind_node(const ast::Expr& syntax, const Context& context) {
  return std::visit(
      Overloaded{
          [&](const ast::Literal& literal) { return bind_literal(literal); },
          [&](const ast::ColumnRef& column) { return bind_column(column.path, syntax.span, context); },
          [&](const ast::PositionalRef& column) { return bind_column_at(column.position, context); },
          [&](const ast::Parameter& parameter) { return bind_parameter(parameter, context); },
          [&](const ast::Call&) { return bind_call(syntax, context); },
          [&](const ast::Operation&) { return bind_operation(syntax, context); },
          [&](const ast::Case&) { return bind_case(syntax, context); },
          [&](const ast::Cast&) { return bind_cast(syntax, context); },
          [&](const ast::Subquery&) { return bind_subquery(syntax, context); },
          [&](const ast::Field& field) {
            return extract_field(bind_expr(*syntax.args.front(), context), field.name.text, context);
          },
          [](const ast::Star& star) -> ExprPtr {
            if (star.columns) fail("COLUMNS() cannot stand here");
            fail("* cannot stand here", "To apply an expression to each column, write COLUMNS(*).");
          },
          [](const ast::Lambda&) -> ExprPtr {
            fail("a lambda can only be an argument of a function such as list_transform or list_filter");
          },
          [](const ast::Default&) -> ExprPtr { fail("DEFAULT can only stand in the VALUES of an INSERT"); },
      },
      syntax.node);
}

// See Grouping::opaque_parts.
ExprPtr bind_or_recall(const ast::Expr& syntax, const Context& context) {
  Block& block = *context.block;
  Grouping& grouping = block.grouping;
  if (!grouping.opaque_parts.empty()) {
    const auto found = grouping.opaque_parts.find(ast::fingerprint(syntax));
    if (found != grouping.opaque_parts.end()) return found->second;
  }
  const auto own_columns = [&] {
    return block.subqueries.size() + context.statement->lambda_parameters.size();
  };
  const size_t before = own_columns();
  ExprPtr value = bind_node(syntax, context);
  if (grouping.binding_keys && own_columns() != before) {
    grouping.opaque_parts.emplace(ast::fingerprint(syntax), value);
  }
  return value;
}

bool may_be_opaque_part(const ast::Expr& syntax, const Context& context) {
  const Grouping& grouping = context.block->grouping;
  if (!grouping.binding_keys && grouping.opaque_parts.empty()) return false;
  // The same text means something else under other parameters, and a name does in another clause.
  return context.locals == context.block->outer().locals && syntax.as<ast::ColumnRef>() == nullptr;
}

}  // namespace

ExprPtr bind_expr(const ast::Expr& syntax, const Context& context) {
  return located(syntax.span, [&] {
    const DepthGuard guard(context);
    return may_be_opaque_part(syntax, context) ? bind_or_recall(syntax, context) : bind_node(syntax, context);
  });
}

std::vector<ExprPtr> bind_exprs(std::span<const ast::ExprPtr> syntax, const Context& context) {
  std::vector<ExprPtr> exprs;
  exprs.reserve(syntax.size());
  for (const ast::ExprPtr& expr : syntax) exprs.push_back(bind_expr(*expr, context));
  return exprs;
}

ExprPtr bind_condition(const ast::Expr& syntax, const Context& context) {
  ExprPtr value = bind_expr(syntax, context);
  return located(syntax.span, [&] { return make_cast(value, TypeId::kBoolean, context.functions()); });
}

SortOrder sort_order(const ast::OrderItem& item) {
  return {item.direction == ast::Direction::kDescending, item.nulls == ast::NullOrder::kFirst};
}

std::vector<SortKey> bind_sort_keys(std::span<const ast::OrderItem> items, const Context& context) {
  std::vector<SortKey> keys;
  keys.reserve(items.size());
  for (const ast::OrderItem& item : items) keys.push_back({bind_expr(*item.expr, context), sort_order(item)});
  return keys;
}

ExprPtr extract_field(ExprPtr value, const std::string& name, const Context& context) {
  const char* function = nullptr;
  switch (value->type.id()) {
    case TypeId::kNull: return value;
    case TypeId::kStruct: function = "struct_extract"; break;
    case TypeId::kMap: function = "map_extract_value"; break;
    case TypeId::kJson: function = "json_extract"; break;
    default: fail("cannot take field " + quote(name) + " of a value of type " + value->type.name());
  }
  return make_call(function, {std::move(value), text_literal(name)}, context.functions());
}

std::vector<NamedValue> struct_fields(const ExprPtr& value, const Context& context) {
  std::vector<NamedValue> fields;
  for (const Field& field : value->type.fields()) {
    const auto position = static_cast<int64_t>(fields.size() + 1);
    const bool named = !field.name.empty();
    fields.push_back(
        {named ? field.name : "element" + std::to_string(position),
         make_call("struct_extract", {value, named ? text_literal(field.name) : bigint_constant(position)},
                   context.functions())});
  }
  return fields;
}

ExprPtr null_constant(const Type& type) { return make_constant(Value(type)); }

ExprPtr bigint_constant(int64_t value) { return make_constant(Value::bigint(value)); }

ExprPtr text_literal(std::string text) { return make_literal(Value::text(std::move(text))); }

ExprPtr evaluate_once(const ExprPtr& operand, const Context& context,
                      const std::function<ExprPtr(const ExprPtr&)>& use) {
  size_t nodes = kMaxRepeatedNodes;
  if (fits(*operand, nodes, kMaxRepeatedNodes) && !is_volatile(*operand)) return use(operand);
  // A lambda over a list of one binds a name in place, where a column would escape the CASE that guards it.
  const Column element = make_lambda_parameters(operand->type, "operand", "", context).element;
  ExprPtr results = make_transform(make_call("list_value", {operand}), element.id, use(make_column(element)));
  return make_call("list_extract", {std::move(results), bigint_constant(1)});
}

void count_expanded(const Expr& expr, const Context& context) {
  size_t nodes = kMaxExpandedNodes - context.statement->expanded_nodes;
  if (!fits(expr, nodes, kMaxExpandedDepth)) {
    fail("the expression is too large once its aliases and macros are written out: the limits are " +
             std::to_string(kMaxExpandedNodes) + " parts and " + std::to_string(kMaxExpandedDepth) +
             " levels",
         "Compute part of it in a subquery.");
  }
  context.statement->expanded_nodes = kMaxExpandedNodes - nodes;
}

}  // namespace rabbet::bind
