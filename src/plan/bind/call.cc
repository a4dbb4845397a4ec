#include "plan/bind/call.h"

#include <algorithm>
#include <array>

#include "expr/build.h"
#include "plan/bind/aggregate.h"
#include "plan/bind/block.h"
#include "plan/bind/column_reference.h"
#include "plan/bind/expression.h"
#include "plan/bind/function_names.h"
#include "plan/bind/grouping.h"
#include "plan/bind/lambda.h"
#include "plan/bind/macro.h"
#include "plan/bind/unnest.h"
#include "plan/bind/window.h"
#include "sql/printer.h"

namespace rabbet::bind {
namespace {

std::vector<ExprPtr> bind_arguments(const ast::Expr& syntax, size_t count, const Context& context) {
  require_arguments(syntax, count);
  return bind_exprs(syntax.args, context);
}

ExprPtr bind_coalesce(const ast::Expr& syntax, const Context& context) {
  if (syntax.args.empty()) fail("coalesce needs at least one argument");
  return make_coalesce(bind_exprs(syntax.args, context), context.functions());
}

ExprPtr bind_if(const ast::Expr& syntax, const Context& context) {
  return make_case(bind_arguments(syntax, 3, context), context.functions());
}

ExprPtr bind_nullif(const ast::Expr& syntax, const Context& context) {
  const std::vector<ExprPtr> arguments = bind_arguments(syntax, 2, context);
  return evaluate_once(arguments[0], context, [&](const ExprPtr& value) {
    return make_case({make_compare(CompareOp::kEqual, value, arguments[1], context.functions()),
                      null_constant(value->type), value});
  });
}

ExprPtr bind_try(const ast::Expr& syntax, const Context& context) {
  return make_try(bind_arguments(syntax, 1, context)[0]);
}

ExprPtr bind_alias(const ast::Expr& syntax, const Context& context) {
  bind_arguments(syntax, 1, context);
  return make_constant(Value::text(ast::column_name(*syntax.args[0])));
}

// A column that is passed without a name gives the field its own.
ExprPtr bind_struct_builder(const ast::Expr& syntax, const Context& context) {
  const ast::Call& call = *syntax.as<ast::Call>();
  std::vector<std::string> names = call.arg_names;
  names.resize(syntax.args.size());
  for (size_t i = call.name == "struct_pack" ? 0 : 1; i < names.size(); ++i) {
    const auto* column = syntax.args[i]->as<ast::ColumnRef>();
    if (names[i].empty() && column != nullptr) names[i] = column->path.back().text;
  }
  return make_call(call.name, bind_exprs(syntax.args, context), context.functions(), names);
}

// A bound that is left out arrives as an empty list, and means the end at which the step starts or stops.
ExprPtr bind_slice(const ast::Expr& syntax, const Context& context) {
  constexpr size_t kStep = 3;
  std::vector<ExprPtr> arguments = bind_exprs(syntax.args, context);
  for (size_t i = 1; i < std::min(kStep, arguments.size()); ++i) {
    if (!is_call_of(*syntax.args[i], "list_value") || !syntax.args[i]->args.empty()) continue;
    const int64_t forwards = i == 1 ? 1 : -1;
    arguments[i] = bigint_constant(forwards);
    if (arguments.size() <= kStep) continue;
    arguments[i] = make_case({make_compare(CompareOp::kLess, arguments[kStep], bigint_constant(0)),
                              bigint_constant(-forwards), arguments[i]});
  }
  return make_call("array_slice", std::move(arguments), context.functions());
}

ExprPtr bind_subscript(const ast::Expr& syntax, const Context& context) {
  std::vector<ExprPtr> arguments = bind_arguments(syntax, 2, context);
  const char* function = "array_extract";
  switch (arguments[0]->type.id()) {
    case TypeId::kStruct: function = "struct_extract"; break;
    case TypeId::kMap: function = "map_extract_value"; break;
    case TypeId::kJson: function = "json_extract"; break;
    default: break;
  }
  return make_call(function, std::move(arguments), context.functions());
}

struct SpecialForm {
  std::string_view name;
  ExprPtr (*bind)(const ast::Expr&, const Context&);
};

constexpr auto kSpecialForms = std::to_array<SpecialForm>({
    {"alias", bind_alias},
    {"array_extract", bind_subscript},
    {"array_slice", bind_slice},
    {"coalesce", bind_coalesce},
    {"grouping", bind_grouping_function},
    {"grouping_id", bind_grouping_function},
    {"if", bind_if},
    {"nullif", bind_nullif},
    {"struct_insert", bind_struct_builder},
    {"struct_pack", bind_struct_builder},
    {"struct_update", bind_struct_builder},
    {"try", bind_try},
    {"unlist", bind_unnest},
    {"unnest", bind_unnest},
});

// `x.f(y)` as f(x, y).
ast::ExprPtr without_qualifier(const ast::Expr& syntax, const Context& context) {
  ast::Call call = *syntax.as<ast::Call>();
  std::vector<ast::ExprPtr> args = syntax.args;
  if (!std::ranges::all_of(call.qualifier, is_schema_name) ||
      context.block->scope.count_columns(call.qualifier.back().text) != 0) {
    const SourceSpan span{call.qualifier.front().span.begin, call.qualifier.back().span.end};
    args.insert(args.begin(), ast::make_expr(ast::ColumnRef{call.qualifier}, {}, span));
    if (!call.arg_names.empty()) call.arg_names.insert(call.arg_names.begin(), "");
  }
  call.qualifier.clear();
  return ast::make_expr(std::move(call), std::move(args), syntax.span);
}

bool has_aggregate_clauses(const ast::Call& call) {
  return call.distinct || call.filter || call.ignore_nulls || !call.order_by.empty();
}

[[noreturn]] void fail_over(const ast::Call& call) {
  fail_at(call.name_span, call.name + " is not an aggregate or window function, so it takes no OVER");
}

[[noreturn]] void fail_unknown_function(const ast::Call& call, const Context& context) {
  if (call.syntax == ast::Call::Syntax::kOperator) fail_unsupported("there is no operator " + call.name);
  throw Error(ErrorKind::kCatalog, "unknown function " + quote(call.name))
      .at(call.name_span)
      .hint(suggest_closest(call.name, function_names(context.catalog())));
}

ExprPtr bind_scalar_call(const ast::Expr& syntax, const Context& context) {
  const ast::Call& call = *syntax.as<ast::Call>();
  const auto* form = std::ranges::find(kSpecialForms, call.name, &SpecialForm::name);
  if (call.over && (form != kSpecialForms.end() || is_lambda_call(syntax) || is_scalar_function(call.name))) {
    fail_over(call);
  }
  if (is_lambda_call(syntax)) return bind_lambda_call(syntax, context);
  if (form != kSpecialForms.end()) return form->bind(syntax, context);
  if (is_scalar_function(call.name)) {
    return make_call(call.name, bind_exprs(syntax.args, context), context.functions(), call.arg_names);
  }
  if (const auto macro = find_builtin_macro(call.name)) return bind_scalar_macro(*macro, syntax, context);
  if (is_window_function(call.name)) fail(call.name + " is a window function, and needs an OVER clause");
  fail_unknown_function(call, context);
}

}  // namespace

ExprPtr bind_call(const ast::Expr& syntax, const Context& context) {
  const ast::Call& call = *syntax.as<ast::Call>();
  if (!call.qualifier.empty()) return bind_call(*without_qualifier(syntax, context), context);

  const bool is_named = call.syntax == ast::Call::Syntax::kFunction;
  const auto macro = is_named ? context.catalog().find_macro(call.name) : nullptr;
  if (!macro && is_aggregate_function(call.name)) {
    return call.over || context.lent_window != nullptr ? bind_window(syntax, context)
                                                       : bind_aggregate(syntax, context);
  }
  if (!macro && call.over && is_window_function(call.name)) return bind_window(syntax, context);
  ExprPtr value = macro ? bind_scalar_macro(*macro, syntax, context) : bind_scalar_call(syntax, context);
  if (has_aggregate_clauses(call)) {
    fail(call.name +
         " is not an aggregate function, so it takes no DISTINCT, FILTER, ORDER BY or IGNORE NULLS");
  }
  if (call.over && (context.block->origins_of(*value) & kFromWindow) == 0) fail_over(call);
  return value;
}

std::vector<std::string> function_names(const Catalog& catalog) {
  std::vector<std::string> names;
  for (const auto& more : {scalar_function_names(), aggregate_function_names(), window_function_names(),
                           lambda_function_names(), builtin_macro_names(), catalog.macro_names()}) {
    names.insert(names.end(), more.begin(), more.end());
  }
  for (const SpecialForm& form : kSpecialForms) names.emplace_back(form.name);
  return names;
}

bool is_call_of(const ast::Expr& syntax, std::string_view name) {
  const auto* call = syntax.as<ast::Call>();
  return call != nullptr && call->name == name && call->qualifier.empty();
}

std::string_view argument_name(const ast::Call& call, size_t position) {
  return call.arg_names.empty() ? std::string_view() : call.arg_names[position];
}

void require_arguments(const ast::Expr& call, size_t count) {
  if (call.args.size() == count) return;
  fail(call.as<ast::Call>()->name + " takes " + count_of(count, "argument") + ", not " +
       std::to_string(call.args.size()));
}

}  // namespace rabbet::bind
