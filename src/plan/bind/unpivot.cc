// UNPIVOT, as pivot.h describes it.
#include <algorithm>
#include <unordered_set>

#include "expr/build.h"
#include "expr/evaluator.h"
#include "expr/inspect.h"
#include "plan/bind/block.h"
#include "plan/bind/column_reference.h"
#include "plan/bind/expression.h"
#include "plan/bind/from.h"
#include "plan/bind/pivot.h"
#include "plan/bind/plans.h"
#include "plan/bind/star.h"

namespace rabbet::bind {
namespace {

// What one row of the result takes from a row of the source.
struct Entry {
  std::string name;
  std::vector<ExprPtr> values;
};

// An expression over one column, which names it. A string stands for the column of that name.
NamedValue bind_value(const ast::Expr& syntax, Block& block, std::unordered_set<ColumnId>& used) {
  const auto* literal = syntax.as<ast::Literal>();
  const bool is_name = literal != nullptr && literal->kind == ast::Literal::Kind::kString;
  ExprPtr value = is_name ? located(syntax.span,
                                    [&] {
                                      return bind_column(std::vector<ast::Name>{{literal->text, syntax.span}},
                                                         syntax.span, block.inside());
                                    })
                          : bind_expr(syntax, block.inside());
  block.forbid(*value, kFromLateStages | kFromSubquery, "an UNPIVOT");
  std::string name;
  for_each_column(*value, [&](const Expr& reference) {
    if (!name.empty() && name != reference.name) {
      fail_at(syntax.span, "an expression in an UNPIVOT can read only one column");
    }
    name = reference.name;
    used.insert(reference.column);
  });
  if (name.empty()) fail_at(syntax.span, "an expression in an UNPIVOT must read a column");
  return {std::move(name), std::move(value)};
}

std::vector<Entry> bind_entries(const ast::Unpivot& unpivot, Block& block,
                                std::unordered_set<ColumnId>& used) {
  std::vector<Entry> entries;
  for (const ast::PivotEntry& written : unpivot.entries) {
    const size_t first = entries.size();
    const bool is_single = written.values.size() == 1;
    for (const ast::ExprPtr& syntax : written.values) {
      for (const SelectItem& item :
           expand_stars(syntax, is_single ? written.alias.text : "", block.inside())) {
        auto [name, value] = bind_value(*item.syntax, block, used);
        // A star alone makes an entry of each column, but in parentheses it adds to the one.
        if (entries.size() == first || is_single) entries.emplace_back();
        Entry& entry = entries.back();
        entry.name += (entry.values.empty() ? "" : "_") + (item.name.empty() ? name : item.name);
        if (!is_single && !written.alias.text.empty()) entry.name = written.alias.text;
        entry.values.push_back(std::move(value));
      }
    }
  }
  if (entries.empty()) fail("there are no columns to UNPIVOT");
  for (const Entry& entry : entries) {
    if (entry.values.size() == unpivot.value_columns.size()) continue;
    fail("the UNPIVOT has " + count_of(unpivot.value_columns.size(), "value column") + ", but " +
         quote(entry.name) + " has " + count_of(entry.values.size(), "value"));
  }
  return entries;
}

ExprPtr list_of_values(std::span<const Entry> entries, size_t position, const Context& context) {
  std::vector<ExprPtr> values;
  for (const Entry& entry : entries) values.push_back(entry.values[position]);
  try {
    const Type type = common_type(values);
    for (ExprPtr& value : values) value = make_cast(value, type, context.functions());
  } catch (const Error& error) {
    if (!is_row_error(error)) throw;
    fail("the columns of an UNPIVOT need a common type: " + error.message(),
         "Cast them, as in COLUMNS(*)::VARCHAR.");
  }
  return make_call("list_value", std::move(values), context.functions());
}

}  // namespace

BoundQuery bind_unpivot(const ast::Unpivot& unpivot, const Context& context) {
  Source source = bind_from(*unpivot.source, context);
  const auto block = std::make_unique<Block>(context, std::move(source.scope));
  std::unordered_set<ColumnId> used;
  const std::vector<Entry> entries = bind_entries(unpivot, *block, used);

  std::vector<NamedValue> outputs;
  for (const ScopeColumn& column : block->scope.columns()) {
    if (!used.contains(columns_of(*column.value).front())) outputs.push_back({column.name, column.value});
  }
  Unnest unnest;
  const auto add_list = [&](const std::string& name, ExprPtr list) {
    const Column element = context.new_column(list->type.element(), name);
    unnest.lists.push_back({element, std::move(list)});
    outputs.push_back({name, make_column(element)});
  };
  std::vector<Value> names;
  for (const Entry& entry : entries) names.push_back(Value::text(entry.name));
  add_list(unpivot.name_column.text,
           make_constant(Value::nested(Type::list(TypeId::kVarchar), std::move(names))));
  std::vector<ExprPtr> conditions;
  for (size_t i = 0; i < unpivot.value_columns.size(); ++i) {
    add_list(unpivot.value_columns[i].text, list_of_values(entries, i, context));
    if (!unpivot.include_nulls) conditions.push_back(make_not(make_is_null(outputs.back().value)));
  }

  BoundQuery query{make_plan(std::move(unnest), std::move(source.plan))};
  add_filter(query.plan, std::move(conditions));
  replace_columns(query, outputs, context);
  return query;
}

}  // namespace rabbet::bind
