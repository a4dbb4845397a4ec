#include "catalog/arrow/held_table.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <optional>

#include "catalog/arrow/columns.h"
#include "catalog/indexed_table.h"

namespace rabbet {
namespace {

// Some rows of a column.
struct Piece {
  uint64_t end = 0;  // In the table.
  size_t rows = 0;
  const ArrowArray* array = nullptr;
  size_t first_row = 0;  // In the array.
  KeepAlive owner;
};

struct Pieces {
  ArrowColumn column;
  std::vector<Piece> list;

  [[nodiscard]] uint64_t rows() const { return list.empty() ? 0 : list.back().end; }
  void add(const ArrowArrayPtr& owner, const ArrowArray* array, size_t first_row) {
    const auto count = static_cast<size_t>(owner->length);
    list.push_back({rows() + count, count, array, first_row, owner});
  }
  [[nodiscard]] const Piece& with(uint64_t row) const {
    return *std::ranges::upper_bound(list, row, {}, &Piece::end);
  }
};

struct HeldColumn {
  std::mutex mutex;
  std::optional<Pieces> pieces;
  std::function<void(ArrowArrayStream&)> load;
};

// It states no facts about values: they would cost a pass over each column, and it does not own them.
class HeldTable final : public IndexedTable {
 public:
  HeldTable(std::vector<Field> schema, uint64_t rows, std::deque<HeldColumn> columns)
      : schema_(std::move(schema)), rows_(rows), columns_(std::move(columns)) {}

  [[nodiscard]] const std::vector<Field>& schema() const override { return schema_; }
  [[nodiscard]] uint64_t row_count() const override { return rows_; }
  [[nodiscard]] ColumnStatistics statistics(size_t column) const override {
    return {.bytes_per_value =
                static_cast<double>(std::max<size_t>(value_bytes(schema_[column].type.physical()), 1))};
  }

  [[nodiscard]] Batch read(std::span<const size_t> columns, uint64_t first_row,
                           size_t max_rows) const override {
    Batch batch{.rows = max_rows};
    for (const size_t column : columns) {
      batch.rows = std::min<uint64_t>(batch.rows, pieces_of(column).with(first_row).end - first_row);
    }
    for (const size_t column : columns) {
      const Pieces& pieces = *columns_[column].pieces;
      const Piece& piece = pieces.with(first_row);
      const size_t offset = piece.first_row + (first_row - (piece.end - piece.rows));
      batch.columns.push_back(pieces.column.importer().read(*piece.array, piece.owner, offset, batch.rows));
    }
    return batch;
  }

 private:
  const Pieces& pieces_of(size_t index) const {
    HeldColumn& column = columns_[index];
    const std::scoped_lock lock(column.mutex);
    if (column.pieces) return *column.pieces;

    const Field& field = schema_[index];
    ArrowArrayStream stream{};
    column.load(stream);
    ArrowStreamReader reader(stream, ArrowStreamReader::Ownership::kTake);
    Pieces pieces{ArrowColumn(field.name, reader.schema())};
    pieces.column.check_type(field);
    while (const ArrowArrayPtr array = reader.next()) pieces.add(array, array.get(), 0);
    if (pieces.rows() != rows_) {
      throw Error(ErrorKind::kInvalidInput,
                  "column " + quote(field.name) + " has " + std::to_string(pieces.rows()) +
                      " rows, but its table was registered with " + std::to_string(rows_));
    }
    return column.pieces.emplace(std::move(pieces));
  }

  std::vector<Field> schema_;
  uint64_t rows_;
  mutable std::deque<HeldColumn> columns_;
};

}  // namespace

TablePtr hold_arrow_records(std::vector<Field> schema, ArrowStreamReader& reader) {
  std::deque<HeldColumn> columns;
  for (ArrowColumn& column : record_columns(reader.schema())) {
    columns.emplace_back().pieces = Pieces{std::move(column)};
  }
  while (const ArrowArrayPtr records = next_records(reader)) {
    for (size_t i = 0; i < columns.size(); ++i)
      columns[i].pieces->add(records, records->children[i], records->offset);
  }
  const uint64_t rows = columns.front().pieces->rows();
  return std::make_shared<HeldTable>(std::move(schema), rows, std::move(columns));
}

TablePtr hold_arrow_columns(std::vector<Field> schema, uint64_t rows,
                            std::vector<std::function<void(ArrowArrayStream&)>> loaders) {
  std::deque<HeldColumn> columns;
  for (auto& load : loaders) columns.emplace_back().load = std::move(load);
  return std::make_shared<HeldTable>(std::move(schema), rows, std::move(columns));
}

}  // namespace rabbet
