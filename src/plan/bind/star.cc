#include "plan/bind/star.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/limits.h"
#include "plan/bind/call.h"
#include "plan/bind/star_columns.h"
#include "sql/ast_walk.h"
#include "sql/printer.h"

namespace rabbet::bind {
namespace {

// \0 is the column's name, and \1 to \9 are the groups of the pattern that chose it.
std::string fill_alias(std::string_view alias, const StarColumn& column) {
  std::string name;
  for (size_t i = 0; i < alias.size(); ++i) {
    const char next = alias[i] == '\\' && i + 1 < alias.size() ? alias[i + 1] : '\0';
    if (!is_digit(next)) {
      name += alias[i];
      i += next == '\\' ? 1 : 0;
      continue;
    }
    const size_t group = alias[++i] - '0';
    if (group > column.captures.size()) {
      fail("the alias refers to group " + std::to_string(group) + ", which the pattern lacks");
    }
    name += group == 0 ? column.item.name : column.captures[group - 1];
  }
  return name.empty() ? column.item.name : name;
}

bool contains(const ast::Expr& syntax, bool (*matches)(const ast::Expr&)) {
  if (matches(syntax)) return true;
  bool found = false;
  ast::for_each_child(syntax, [&](const ast::ExprPtr& child) { found = found || contains(*child, matches); });
  return found;
}

bool is_columns(const ast::Expr& syntax) {
  const auto* star = syntax.as<ast::Star>();
  return star != nullptr && star->columns;
}

bool is_unpacked(const ast::Expr& syntax) {
  return is_call_of(syntax, "unpack") || (is_columns(syntax) && syntax.as<ast::Star>()->unpacked);
}

// One copy of `syntax` for each column of the COLUMNS() in it. None where it has no COLUMNS().
std::optional<StarColumns> distribute(const ast::ExprPtr& syntax, const Context& context) {
  if (!contains(*syntax, is_columns)) return std::nullopt;
  const auto in_columns = [](const ast::Star& star) { return star.columns; };
  ast::ExprPtr chosen;
  replace_stars(syntax, in_columns, [&](const ast::ExprPtr& star) {
    if (chosen && !ast::equal(*chosen, *star)) {
      fail_at(star->span, "all COLUMNS() in one expression must be the same");
    }
    return chosen = star;
  });
  if (!chosen) return std::nullopt;
  StarColumns columns = columns_of_star(*chosen, context);
  for (StarColumn& column : columns) {
    SelectItem& item = column.item;
    item = {item.name, replace_stars(syntax, in_columns, [&](const ast::ExprPtr&) { return item.syntax; }),
            true};
  }
  return columns;
}

// Splices *COLUMNS() and UNPACK() into the arguments around them.
ast::ExprPtr unpack(const ast::ExprPtr& syntax, const Context& context) {
  ast::ExprPtr inner = ast::map_children(syntax, [&](const ast::ExprPtr& child) {
    return is_unpacked(*child) ? child : unpack(child, context);
  });
  if (std::ranges::none_of(inner->args, [](const ast::ExprPtr& arg) { return is_unpacked(*arg); })) {
    return inner;
  }
  const auto* call = inner->as<ast::Call>();
  const auto* operation = inner->as<ast::Operation>();
  const bool takes_list = call != nullptr || (operation != nullptr && operation->op == ast::Operator::kIn);
  if (!takes_list) {
    fail_at(inner->span, "columns can be unpacked only into the arguments of a function or of IN");
  }

  std::vector<ast::ExprPtr> args;
  std::vector<std::string> names;
  for (size_t i = 0; i < inner->args.size(); ++i) {
    const ast::ExprPtr& arg = inner->args[i];
    if (!is_unpacked(*arg)) {
      args.push_back(arg);
      names.emplace_back(call != nullptr ? argument_name(*call, i) : "");
      continue;
    }
    if (!is_columns(*arg)) require_arguments(*arg, 1);
    const std::optional<StarColumns> columns = distribute(is_columns(*arg) ? arg : arg->args[0], context);
    if (!columns || columns->empty()) {
      fail_at(arg->span, "there are no columns to unpack", "Write UNPACK(COLUMNS(...)).");
    }
    for (const StarColumn& column : *columns) {
      args.push_back(column.item.syntax);
      names.push_back(is_call_of(*inner, "struct_pack") ? column.item.name : "");
    }
    check_column_count(args.size(), "the unpacked list");
  }
  ast::Expr::Node node = inner->node;
  if (call != nullptr && std::ranges::count(names, "") != std::ssize(names)) {
    std::get<ast::Call>(node).arg_names = std::move(names);
  }
  return ast::make_expr(std::move(node), std::move(args), inner->span);
}

std::vector<SelectItem> expand(ast::ExprPtr syntax, const std::string& alias, const Context& context) {
  if (is_unpacked(*syntax)) fail("columns can be unpacked only into the arguments of a function or of IN");
  std::optional<StarColumns> columns = syntax->as<ast::Star>() != nullptr
                                           ? columns_of_star(*syntax, context)
                                           : columns_of_filtered_star(syntax, context);
  if (!columns) {
    if (contains(*syntax, is_unpacked)) syntax = unpack(syntax, context);
    columns = distribute(syntax, context);
  }
  if (!columns) return {{alias, std::move(syntax), !alias.empty()}};

  std::vector<SelectItem> items;
  for (StarColumn& column : *columns) {
    if (!alias.empty()) {
      column.item.name = fill_alias(alias, column);
      column.item.is_aliased = true;
    }
    items.push_back(std::move(column.item));
  }
  return items;
}

}  // namespace

std::vector<SelectItem> expand_stars(const ast::ExprPtr& syntax, const std::string& alias,
                                     const Context& context) {
  return located(syntax->span, [&] { return expand(syntax, alias, context); });
}

bool is_plain_star(const ast::Expr& syntax) {
  const auto* star = syntax.as<ast::Star>();
  return star != nullptr && syntax.args.empty() && star->qualifier.empty() && star->exclude.empty() &&
         star->replace.empty() && star->rename.empty() && !star->unpacked;
}

}  // namespace rabbet::bind
