// The names that a connection's statements can use, for an editor to offer.
#include <algorithm>

#include "base/interrupt.h"
#include "catalog/file_tables.h"
#include "catalog/function_table.h"
#include "engine/statement_context.h"
#include "plan/bind/function_names.h"
#include "rabbet/connection.h"

namespace rabbet {
namespace {

template <typename Find>
std::vector<std::string> names_or_none(const std::shared_ptr<Session>& session, const Find& find) {
  try {
    const InterruptScope scope(session->next_interrupt());
    const StatementContext context(session, {});
    return find(context.catalog());
  } catch (const std::exception&) {
    return {};  // The statement that uses the name will say what is wrong.
  }
}

}  // namespace

std::vector<std::string> Connection::names(NameKind kind) const {
  return names_or_none(session_, [&](const Catalog& catalog) {
    if (kind == NameKind::kTable) return catalog.relation_names();
    std::vector<std::string> names =
        kind == NameKind::kFunction ? bind::function_names(catalog) : table_function_names(catalog);
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return names;
  });
}

std::vector<std::string> Connection::column_names(const std::string& table) const {
  return names_or_none(session_, [&](const Catalog& catalog) {
    std::vector<std::string> names;
    if (catalog.parts().files->is_stream(table)) return names;
    const Relation relation = catalog.relation({&table, 1});
    for (const Field& column : relation.view ? relation.view->columns : relation.table->schema()) {
      names.push_back(column.name);
    }
    return names;
  });
}

}  // namespace rabbet
