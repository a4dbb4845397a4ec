#include "engine/definitions.h"

#include <set>

#include "base/ascii.h"
#include "base/limits.h"
#include "catalog/file_tables.h"
#include "catalog/memory_table.h"
#include "engine/inference.h"
#include "engine/insert.h"
#include "engine/target.h"
#include "sql/type_name.h"

namespace rabbet {
namespace {

using OnConflict = ast::CreateTarget::OnConflict;

std::string noun(bool is_view) { return is_view ? "view" : "table"; }

// Whether to go on creating a `what` whose name is taken.
bool should_replace(const Target& target, OnConflict on_conflict, const std::string& what) {
  if (on_conflict != OnConflict::kError) return on_conflict == OnConflict::kReplace;
  throw Error(ErrorKind::kCatalog, what + " " + quote(target.name) + " already exists")
      .at(target.span)
      .hint("Write CREATE OR REPLACE to replace it, or IF NOT EXISTS to keep it.");
}

// A table or view that is about to be created.
class NewRelation {
 public:
  NewRelation(const ast::CreateTarget& syntax, bool is_view, const StatementContext& context)
      : target_(Target::of_new(syntax.name, syntax.temporary, context)),
        on_conflict_(syntax.on_conflict),
        is_view_(is_view),
        hides_files_(!target_.temporary && context.catalog().parts().files->has_data(target_.name)) {}

  // Asked before the work of making it, and again by `publish`.
  [[nodiscard]] bool is_wanted() const { return is_wanted_in(*target_.store->snapshot()); }

  void publish(Relation relation) const {
    relation.name = target_.name;
    target_.store->update([&](Schema& schema) {
      if (is_wanted_in(schema)) schema.relations[target_.key] = std::move(relation);
    });
  }

 private:
  [[nodiscard]] bool is_wanted_in(const Schema& schema) const {
    const auto found = schema.relations.find(target_.key);
    if (found == schema.relations.end()) {
      return !hides_files_ || should_replace(target_, on_conflict_, "table");
    }
    const bool found_view = found->second.view != nullptr;
    if (on_conflict_ == OnConflict::kReplace && found_view != is_view_) {
      throw Error(ErrorKind::kCatalog, quote(target_.name) + " is a " + noun(found_view) + ", which a " +
                                           noun(is_view_) + " cannot replace")
          .at(target_.span)
          .hint("Drop it first.");
    }
    return should_replace(target_, on_conflict_, noun(found_view));
  }

  Target target_;
  OnConflict on_conflict_;
  bool is_view_;
  bool hides_files_;
};

// SELECT * FROM (query) AS source(aliases), which also makes the columns' names distinct.
Query bind_named_columns(const ast::QueryPtr& query, const std::vector<ast::Name>& aliases,
                         const StatementContext& context) {
  ast::Select select{.items = {{ast::make_expr(ast::Star{}, {}, query->span)}},
                     .from = std::make_shared<ast::TableRef>(ast::TableRef{.node = ast::DerivedTable{query},
                                                                           .alias = {"source", query->span},
                                                                           .column_aliases = aliases,
                                                                           .span = query->span})};
  return bind_query({.body = std::move(select), .span = query->span}, context.environment());
}

void refuse_repeat(const ast::Name& name, std::set<std::string>& seen, const std::string& what) {
  if (seen.insert(to_lower(name.text)).second) return;
  throw Error(ErrorKind::kCatalog, "there is already a " + what + " " + quote(name.text)).at(name.span);
}

Relation empty_table(std::span<const ast::ColumnDefinition> columns, const StatementContext& context) {
  check_column_count(columns.size(), "the table");
  std::vector<Field> fields;
  auto rules = std::make_shared<TableRules>();
  std::set<std::string> seen;
  for (const ast::ColumnDefinition& column : columns) {
    refuse_repeat(column.name, seen, "column");
    fields.push_back({column.name.text, bind_type(column.type)});
    rules->columns.push_back({column.not_null, column.default_value});
    // A faulty default is reported here, where it was written.
    static_cast<void>(bind_default(rules->columns.back(), fields.back().type, context));
  }
  return {.table = MemoryTable::from_rows(std::move(fields), {}), .rules = std::move(rules)};
}

Relation table_from_query(const ast::CreateTable& statement, const StatementContext& context) {
  Query query = bind_named_columns(statement.query, statement.column_aliases, context);
  auto rules = TableRules::none(query.output.size());
  MemoryTable::Builder builder(fields_of(query), &context.session().instance().table_pool());
  const auto running = context.start(std::move(query));
  while (auto batch = running->next()) builder.add(std::move(*batch));
  settle_types(context);
  return {.table = std::move(builder).finish(), .rules = std::move(rules)};
}

void drop_macro(const ast::Drop& statement, const StatementContext& context) {
  const Target target = Target::of_existing(statement.name, Target::Kind::kMacro, context);
  target.store->update([&](Schema& schema) {
    if (schema.macros.erase(target.key) > 0 || statement.if_exists) return;
    throw Error(ErrorKind::kCatalog, "there is no macro " + quote(target.name))
        .at(target.span)
        .hint(suggest_closest(target.name, context.catalog().macro_names()));
  });
}

}  // namespace

uint64_t create_table(const ast::CreateTable& statement, const StatementContext& context) {
  const NewRelation created(statement.target, false, context);
  if (!created.is_wanted()) return 0;
  const Relation relation =
      statement.query ? table_from_query(statement, context) : empty_table(statement.columns, context);
  created.publish(relation);
  return relation.table->row_count();
}

void create_view(const ast::Statement& statement, const ScriptText& source, const StatementContext& context) {
  const ast::CreateView& syntax = *statement.as<ast::CreateView>();
  const NewRelation created(syntax.target, true, context);
  if (!created.is_wanted()) return;
  View view{
      .syntax = std::make_shared<ast::CreateView>(syntax),
      .sql = source.sql,
      .columns = fields_of(bind_named_columns(syntax.query, syntax.column_aliases, context)),
      .definition = source.sql->substr(statement.span.begin, statement.span.end - statement.span.begin)};
  created.publish({.view = std::make_shared<View>(std::move(view))});
}

void create_macro(const ast::CreateMacro& statement, const ScriptText& source,
                  const StatementContext& context) {
  for (const ast::MacroDefinition& overload : statement.overloads) {
    std::set<std::string> seen;
    for (const ast::NamedExpr& parameter : overload.parameters) {
      refuse_repeat(parameter.name, seen, "parameter");
    }
  }
  const Target target = Target::of_new(statement.target.name, statement.target.temporary, context);
  target.store->update([&](Schema& schema) {
    if (schema.macros.contains(target.key) &&
        !should_replace(target, statement.target.on_conflict, "macro")) {
      return;
    }
    schema.macros[target.key] =
        std::make_shared<Macro>(target.name, std::make_shared<ast::CreateMacro>(statement), source.sql);
  });
}

void drop(const ast::Drop& statement, const StatementContext& context) {
  if (statement.kind == ast::Drop::Kind::kMacro) return drop_macro(statement, context);
  const Target target = Target::of_existing(statement.name, Target::Kind::kRelation, context);
  target.store->update([&](Schema& schema) {
    const bool is_files = !target.temporary && context.catalog().parts().files->has_data(target.name);
    if (statement.if_exists && !schema.relations.contains(target.key) && !is_files) return;
    const bool is_view = existing_relation(schema, target, context.catalog()).view != nullptr;
    if (is_view != (statement.kind == ast::Drop::Kind::kView)) {
      throw Error(ErrorKind::kCatalog, quote(target.name) + " is a " + noun(is_view))
          .at(target.span)
          .hint("Write DROP " + to_upper(noun(is_view)) + ".");
    }
    schema.relations.erase(target.key);
  });
}

}  // namespace rabbet
