#include "listings.h"

#include "interrupt.h"
#include "output.h"
#include "rabbet/syntax.h"
#include "runner.h"
#include "terminal.h"
#include "text.h"

namespace rabbet::cli {
namespace {

using Row = std::vector<std::string>;  // Empty for NULL.

Parameters matching(const std::string& pattern) {
  return {.positional = {{pattern.empty() ? "%" : pattern}}};
}

std::vector<Row> fetch(Runner& runner, const std::string& sql, const Parameters& parameters = {}) {
  std::vector<Row> rows;
  runner.read_quietly(sql, parameters, [&](Result& result) {
    while (const auto batch = result.next()) {
      const size_t first = rows.size();
      rows.resize(first + batch->size());
      for (size_t column = 0; column < result.columns().size(); ++column) {
        const TextColumn text = batch->text(column);
        for (size_t row = 0; row < batch->size(); ++row)
          rows[first + row].emplace_back(text[row].value_or(""));
      }
    }
  });
  return rows;
}

std::string table_definition(Runner& runner, const std::string& catalog, const std::string& name) {
  const std::string describe = "DESCRIBE " + catalog + "." + spell_name(name);
  std::string text = (catalog == "temp" ? "CREATE TEMP TABLE " : "CREATE TABLE ") + spell_name(name) + " (";
  const char* separator = "\n  ";
  for (const Row& column :
       fetch(runner, R"(SELECT column_name, column_type, "null", "default" FROM ()" + describe + ")")) {
    text += separator + spell_name(column[0]) + " " + column[1];
    if (column[2] == "NO") text += " NOT NULL";
    if (!column[3].empty()) text += " DEFAULT " + column[3];
    separator = ",\n  ";
  }
  return text + "\n)";
}

}  // namespace

void list_tables(const std::string& pattern, Runner& runner) {
  Appearance appearance = runner.options().appearance;
  if (appearance.max_rows) appearance.max_rows = kMaxFittedRows;
  runner.read_quietly("FROM (SHOW TABLES) WHERE name ILIKE ?", matching(pattern),
                      [&](Result& result) { print_result(result, appearance); });
}

void list_schemas(const std::string& pattern, Runner& runner) {
  const std::vector<Row> tables = fetch(runner, R"(
      SELECT table_catalog, table_name, view_definition
      FROM information_schema.tables LEFT JOIN information_schema.views USING (table_catalog, table_name)
      WHERE table_name ILIKE ? ORDER BY view_definition IS NOT NULL, lower(table_name), table_catalog)",
                                        matching(pattern));
  if (tables.empty() && !pattern.empty()) {
    throw Error(ErrorKind::kCatalog, "no table or view matches " + in_quotes(pattern))
        .hint(".tables lists them.");
  }
  std::optional<Error> failure;
  for (const Row& table : tables) {
    if (was_interrupted()) throw Error(ErrorKind::kInterrupted, "the remaining tables were not listed");
    std::string definition = table[2];
    try {
      if (definition.empty()) definition = table_definition(runner, table[0], table[1]);
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::kInterrupted) throw Error(error.kind(), error.message());
      if (failure) report(*failure);
      // Its place would be in SQL that the user never saw.
      failure = Error(error.kind(), error.message()).hint(error.hint());
      continue;
    }
    write_data(definition + (definition.ends_with(';') ? "\n" : ";\n"));
  }
  if (failure) throw Error(*failure);
}

}  // namespace rabbet::cli
