#include "plan/bind/from.h"

#include <algorithm>

#include "base/limits.h"
#include "base/overloaded.h"
#include "plan/bind/block.h"
#include "plan/bind/cte.h"
#include "plan/bind/join.h"
#include "plan/bind/partitions.h"
#include "plan/bind/pivot.h"
#include "plan/bind/plans.h"
#include "plan/bind/query.h"
#include "plan/bind/table_function.h"
#include "sql/ast_statement.h"

namespace rabbet::bind {
namespace {

// The first is unnamed_subquery, the second in the same FROM unnamed_subquery2, and so on.
std::string unnamed_table(const Context& context) {
  const std::string stem = "unnamed_subquery";
  std::string name = stem;
  if (context.block == nullptr || !context.block->items().empty()) return name;
  for (size_t number = 2; context.block->scope.count_tables(name) != 0; ++number) {
    name = stem + std::to_string(number);
  }
  return name;
}

// A view sees nothing of the query that uses it.
BoundQuery bind_view(const Relation& relation, const ast::TableRef& table, const Context& context) {
  const ast::CreateView& view = *relation.view->syntax;
  BoundQuery query;
  expand_definition("view " + quote(relation.name), table.span,
                    {.statement = context.statement, .use_site = context.use_site},
                    [&](const Context& inside) {
                      query = bind_query_for(view.column_aliases.empty() ? context.reader : nullptr, table,
                                             relation.name, *view.query, inside);
                      rename_columns(query.columns, view.column_aliases);
                    });
  return query;
}

Source bind_named(const ast::NamedTable& named, const ast::TableRef& table, const Context& context) {
  if (named.path.size() == 1) {
    const std::string& name = named.path[0].text;
    if (std::optional<BoundQuery> cte = read_cte(name, table, context)) {
      return make_source(std::move(*cte), table, name);
    }
  }
  const Relation relation = find_relation(named, context);
  return make_source(relation.view ? bind_view(relation, table, context)
                                   : scan_relation(relation.table, table, relation.name, context),
                     table, relation.name);
}

// `(a JOIN b) AS j` hides a and b.
Source bind_aliased_join(const ast::Join& join, const ast::TableRef& table, const Context& context) {
  Source source = bind_join(join, context);
  if (table.alias.text.empty()) return source;
  std::vector<NamedValue> values;
  for (const ScopeColumn& column : source.scope.columns()) values.push_back({column.name, column.value});
  BoundQuery query{std::move(source.plan)};
  replace_columns(query, values, context);
  return make_source(std::move(query), table, "");
}

}  // namespace

Source bind_from(const ast::TableRef& table, const Context& context) {
  return located(table.span, [&] {
    const DepthGuard guard(context);
    const auto unnamed = [&](BoundQuery query) {
      return make_source(std::move(query), table, unnamed_table(context));
    };
    Source source =
        std::visit(Overloaded{
                       [&](const ast::NamedTable& named) { return bind_named(named, table, context); },
                       [&](const ast::TableFunction&) { return bind_table_function(table, context); },
                       [&](const ast::DerivedTable& derived) {
                         return unnamed(bind_query_for(context.reader, table, {}, *derived.query, context));
                       },
                       [&](const ast::Join& join) { return bind_aliased_join(join, table, context); },
                       [&](const ast::Pivot& pivot) { return unnamed(bind_pivot(pivot, context)); },
                       [&](const ast::Unpivot& unpivot) { return unnamed(bind_unpivot(unpivot, context)); },
                   },
                   table.node);
    check_column_count(source.scope.columns().size(), "the table");
    if (table.sample) add_sample(source.plan, *table.sample, context);
    return source;
  });
}

Source make_source(BoundQuery query, const ast::TableRef& table, const std::string& name) {
  rename_columns(query.columns, table.column_aliases);
  Scope scope(table.alias.text.empty() ? name : table.alias.text, std::move(query.columns), *query.plan);
  if (query.hidden) scope.add_hidden(*query.hidden);
  return {std::move(query.plan), std::move(scope)};
}

void add_sample(PlanPtr& plan, const ast::Sample& sample, const Context& context) {
  constexpr double kMaxRows = 1e18;
  Sample node{.seed = sample.seed.value_or(context.functions().seed)};
  if (sample.is_percentage) {
    node.fraction = sample.size / 100;
  } else {
    node.rows = static_cast<uint64_t>(std::min(sample.size, kMaxRows));
  }
  plan = make_plan(node, std::move(plan));
}

Relation find_relation(const ast::NamedTable& table, const Context& context) {
  std::vector<std::string> parts;
  for (const ast::Name& part : table.path) parts.push_back(part.text);
  try {
    return context.catalog().relation(parts);
  } catch (Error& error) {
    std::string hint = error.kind() == ErrorKind::kCatalog ? suggest_cte(parts.back(), context) : "";
    if (!hint.empty()) error.hint(std::move(hint));
    throw;
  }
}

}  // namespace rabbet::bind
