// An application's Arrow data as a temporary table.
#include <algorithm>

#include "base/ascii.h"
#include "catalog/arrow/columns.h"
#include "catalog/arrow/held_table.h"
#include "catalog/arrow/streamed_table.h"
#include "catalog/memory_table.h"
#include "engine/boundary.h"
#include "engine/session.h"
#include "plan/bind/scope.h"
#include "rabbet/connection.h"

namespace rabbet {
namespace {

// Names that differ only in case are the same to SQL.
std::vector<Field> schema_of(std::span<const ArrowColumn> columns) {
  if (columns.empty()) throw Error(ErrorKind::kInvalidInput, "a table needs at least one column");
  Layout names;
  for (const ArrowColumn& column : columns) {
    const std::string& name = column.field().name;
    names.push_back({.name = name.empty() ? "column" + std::to_string(names.size()) : name});
  }
  bind::make_names_unique(names);
  std::vector<Field> fields;
  for (size_t i = 0; i < columns.size(); ++i) fields.push_back({names[i].name, columns[i].field().type});
  return fields;
}

void publish(Session& session, const Relation& relation) {
  session.temporary_schema().update(
      [&](Schema& names) { names.relations[to_lower(relation.name)] = relation; });
}

}  // namespace

void Connection::import_arrow(std::string name, ArrowArrayStream& stream) {
  as_errors([&] {
    ArrowStreamReader reader(stream, ArrowStreamReader::Ownership::kBorrow);
    const std::vector<ArrowColumn> columns = record_columns(reader.schema());
    MemoryTable::Builder builder(schema_of(columns), &session_->instance().table_pool());
    while (const ArrowArrayPtr records = next_records(reader)) {
      for (size_t row = 0, rows = records->length; row < rows; row += kDefaultBatchRows) {
        Batch batch{.rows = std::min(kDefaultBatchRows, rows - row)};
        for (size_t i = 0; i < columns.size(); ++i) {
          batch.columns.push_back(
              columns[i].importer().read(*records->children[i], records, records->offset + row, batch.rows));
        }
        builder.add(std::move(batch));
      }
    }
    publish(*session_, {.name = std::move(name),
                        .table = std::move(builder).finish(),
                        .rules = TableRules::none(columns.size())});
  });
}

void Connection::register_arrow(std::string name, ArrowArrayStream& stream, ArrowReading reading) {
  as_errors([&] {
    auto reader = std::make_unique<ArrowStreamReader>(stream, ArrowStreamReader::Ownership::kTake);
    std::vector<Field> schema = schema_of(record_columns(reader->schema()));
    publish(*session_, {std::move(name), reading == ArrowReading::kAtOnce
                                             ? hold_arrow_records(std::move(schema), *reader)
                                             : stream_arrow_once(std::move(schema), std::move(reader),
                                                                 session_->instance().table_pool())});
  });
}

void Connection::register_arrow(std::string name, uint64_t rows, std::vector<ArrowColumnSource> sources) {
  as_errors([&] {
    std::vector<ArrowColumn> columns;
    std::vector<std::function<void(ArrowArrayStream&)>> loaders;
    for (ArrowColumnSource& source : sources) {
      columns.emplace_back(std::move(source.name), *source.schema);
      loaders.push_back(std::move(source.load));
    }
    publish(*session_, {std::move(name), hold_arrow_columns(schema_of(columns), rows, std::move(loaders))});
  });
}

void Connection::register_arrow(std::string name, ArrowScanSource source) {
  as_errors([&] {
    publish(*session_, {std::move(name), stream_arrow_anew(schema_of(record_columns(*source.schema)),
                                                           source.estimated_rows, std::move(source.open))});
  });
}

}  // namespace rabbet
