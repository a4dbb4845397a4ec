#include "engine/insert.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/ascii.h"
#include "catalog/memory_table.h"
#include "engine/inference.h"
#include "engine/target.h"
#include "expr/build.h"
#include "vector/reshape.h"

namespace rabbet {
namespace {

// Where the columns with these names stand in `table`.
std::vector<size_t> positions_of(std::span<const ast::Name> names, const Relation& table) {
  std::vector<std::string> declared;
  std::unordered_map<std::string, size_t> by_key;
  for (const Field& field : table.table->schema()) {
    by_key.emplace(to_lower(field.name), declared.size());
    declared.push_back(field.name);
  }
  std::vector<size_t> positions;
  std::vector<bool> taken(declared.size());
  for (const ast::Name& name : names) {
    const auto found = by_key.find(to_lower(name.text));
    if (found == by_key.end()) {
      throw Error(ErrorKind::kBind, "table " + quote(table.name) + " has no column " + quote(name.text))
          .at(name.span)
          .hint(suggest_closest(name.text, declared));
    }
    if (taken[found->second]) {
      throw Error(ErrorKind::kBind, "column " + quote(name.text) + " is given twice").at(name.span);
    }
    taken[found->second] = true;
    positions.push_back(found->second);
  }
  return positions;
}

// The rows as the statement gives them, and the column of the table that each of their columns is for.
struct GivenRows {
  Query query;
  std::vector<size_t> positions;
};

GivenRows bind_given_rows(const ast::Insert& statement, const Relation& table,
                          std::span<const ExprPtr> defaults, const StatementContext& context) {
  GivenRows given;
  if (!statement.query) {
    given.query.root = make_plan(Values{.rows = {{}}});
  } else if (statement.by_name) {
    given.query = bind_query(*statement.query, context.environment());
    std::vector<ast::Name> names;
    for (const Column& column : given.query.output) names.push_back({column.name, statement.query->span});
    given.positions = positions_of(names, table);
  } else {
    given.positions = positions_of(statement.columns, table);
    if (statement.columns.empty()) {
      given.positions.resize(defaults.size());
      std::iota(given.positions.begin(), given.positions.end(), 0);
    }
    std::vector<InsertColumn> targets;
    for (const size_t position : given.positions) {
      targets.push_back({defaults[position]->type, defaults[position]});
    }
    given.query = bind_insert_rows(*statement.query, targets, context.environment());
  }
  return given;
}

// A query whose columns are exactly the table's.
Query bind_full_rows(const ast::Insert& statement, const Relation& table, const StatementContext& context) {
  const std::vector<Field>& schema = table.table->schema();
  std::vector<ExprPtr> values;
  for (size_t i = 0; i < schema.size(); ++i) {
    values.push_back(bind_default(table.rules->columns[i], schema[i].type, context));
  }
  auto [query, positions] = bind_given_rows(statement, table, values, context);
  for (size_t i = 0; i < positions.size(); ++i) {
    values[positions[i]] =
        make_cast(make_column(query.output[i]), schema[positions[i]].type, context.environment().functions);
  }

  Project project;
  query.output.clear();
  for (size_t i = 0; i < schema.size(); ++i) {
    query.output.push_back(query.columns.make(schema[i].type, schema[i].name));
    project.columns.push_back({query.output.back(), values[i]});
  }
  query.root = make_plan(std::move(project), std::move(query.root));
  return std::move(query);
}

void check_not_null(const Batch& batch, const Relation& table) {
  for (size_t column = 0; column < batch.columns.size(); ++column) {
    if (!table.rules->columns[column].not_null) continue;
    const Buffer validity = validity_of(batch.columns[column]);
    if (validity && std::count(validity.as<uint8_t>(), validity.as<uint8_t>() + batch.rows, 0) > 0) {
      throw Error(ErrorKind::kInvalidInput, "column " + quote(table.table->schema()[column].name) + " of " +
                                                quote(table.name) + " is NOT NULL, but a row has NULL there");
    }
  }
}

}  // namespace

ExprPtr bind_default(const TableRules::ColumnRule& rule, const Type& type, const StatementContext& context) {
  if (!rule.default_value) return make_constant(Value(type));
  return make_cast(bind_constant(*rule.default_value, context.environment()), type,
                   context.environment().functions);
}

uint64_t insert(const ast::Insert& statement, const StatementContext& context) {
  const Target target = Target::of_existing(statement.table, Target::Kind::kRelation, context);
  const Relation table = existing_relation(*target.store->snapshot(), target, context.catalog());
  if (table.view) {
    throw Error(ErrorKind::kCatalog, quote(table.name) + " is a view, and holds no rows of its own")
        .at(target.span);
  }
  if (!table.rules) {
    throw Error(ErrorKind::kNotSupported,
                quote(table.name) + " is registered data, which Rabbet does not change")
        .at(target.span)
        .hint("CREATE TABLE ... AS makes a copy in memory, which can be changed.");
  }

  MemoryPool& pool = context.session().instance().table_pool();
  MemoryTable::Builder builder(table.table->schema(), &pool);
  for (const auto running = context.start(bind_full_rows(statement, table, context));
       auto batch = running->next();) {
    check_not_null(*batch, table);
    builder.add(std::move(*batch));
  }
  settle_types(context);
  const auto added = std::move(builder).finish();

  // Others may have added rows meanwhile, and those stay.
  target.store->update([&](Schema& schema) {
    const auto current = schema.relations.find(target.key);
    if (current == schema.relations.end() || current->second.rules != table.rules) {
      throw Error(ErrorKind::kCatalog,
                  "table " + quote(table.name) + " was dropped or replaced during the INSERT");
    }
    current->second.table = static_cast<const MemoryTable&>(*current->second.table).appended(*added, pool);
  });
  return added->row_count();
}

}  // namespace rabbet
