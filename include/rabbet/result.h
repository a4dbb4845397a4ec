#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rabbet/arrow_abi.h"
#include "rabbet/cell.h"

namespace rabbet {

struct ArrowBuffers;
struct Snapshot;

struct ResultColumn {
  std::string name;
  std::string type;  // As SQL spells it: "DECIMAL(15,2)", "VARCHAR[]".
  bool is_numeric = false;
};

// The text that COPY writes by default: CSV with a header, an array of objects, or an object on each line.
enum class TextFormat : uint8_t { kCsv, kJson, kJsonLines };

// The cells of one column of a batch, spelled as a cast to VARCHAR spells them. It owns the text.
class TextColumn {
 public:
  // Nothing for NULL.
  std::optional<std::string_view> operator[](size_t row) const {
    return cells_[row].data() != nullptr ? std::optional(cells_[row]) : std::nullopt;
  }

 private:
  friend class RowBatch;

  std::vector<std::string_view> cells_;
  std::shared_ptr<const void> text_;
};

// Arrow's form for an INTERVAL. Few data frames know the first. The second counts microseconds, with 30 days
// to the month.
enum class ArrowIntervals : uint8_t { kMonthDayNano, kDurations };

// Some rows in Arrow's layout, which hold on to little else. Immutable and cheap to copy.
class ArrowBatch {
 public:
  explicit ArrowBatch(std::shared_ptr<const ArrowBuffers> buffers) : buffers_(std::move(buffers)) {}

  [[nodiscard]] size_t size() const;
  // A struct array with a child for each column, which shares these buffers. The caller releases it.
  void export_to(ArrowArray& out, ArrowIntervals intervals = ArrowIntervals::kMonthDayNano) const;

 private:
  std::shared_ptr<const ArrowBuffers> buffers_;
};

// Some rows of a result: at least one. Immutable, cheap to copy, and free to outlive the result.
class RowBatch {
 public:
  struct Data;
  explicit RowBatch(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  [[nodiscard]] size_t size() const;

  // Convenient, and the slowest of the three ways. A cell outside the batch throws ErrorKind::kInvalidInput.
  [[nodiscard]] Cell cell(size_t row, size_t column) const;
  [[nodiscard]] TextColumn text(size_t column) const;
  [[nodiscard]] ArrowBatch to_arrow() const;
  void export_arrow(ArrowArray& out) const { to_arrow().export_to(out); }

 private:
  friend class Result;

  std::shared_ptr<const Data> data_;
};

// What a statement gave. A query runs as its rows are read, and stops if the result is destroyed first; any
// other statement is done by the time it has a result. Use from one thread at a time. A result may outlive
// its connection and database.
class Result {
 public:
  struct State;
  explicit Result(std::unique_ptr<State> state);
  Result(Result&&) noexcept;
  Result& operator=(Result&&) noexcept;
  ~Result();

  // Empty for a statement that returns no result set.
  [[nodiscard]] const std::vector<ResultColumn>& columns() const;
  // How many rows an INSERT or a CREATE TABLE AS added, or a COPY wrote.
  [[nodiscard]] uint64_t inserted_rows() const;

  // The next rows, or nothing at the end. Once it has thrown an Error, it throws that again.
  std::optional<RowBatch> next();
  // Stops the query if it has not ended, and lets go of its memory and tables. The columns, the total and the
  // snapshot stay.
  void close();

  // How many rows the query would give without its outermost LIMIT and OFFSET. Nothing until all rows have
  // been read, or unless it ran under the setting `total`.
  [[nodiscard]] std::optional<uint64_t> total_rows() const;

  // Spells the remaining rows on the database's threads, and hands the text to `write` on this one, in order
  // and a piece at a time. What `write` throws passes through.
  void write_text(TextFormat format, const std::function<void(std::string_view)>& write);

  // What the statement did, as rabbet/snapshot.h defines it; null unless the settings had it measured. A
  // query that has not ended is stopped where it is, and `next` then throws ErrorKind::kInterrupted.
  [[nodiscard]] std::shared_ptr<const Snapshot> snapshot();

  // From now on the query's threads do the work of RowBatch::to_arrow as they go.
  void prepare_arrow();
  // The type of what RowBatch::export_arrow gives. The caller releases it.
  void export_arrow_schema(ArrowSchema& out, ArrowIntervals intervals = ArrowIntervals::kMonthDayNano) const;
  // Hands the remaining rows over to a stream, which the caller releases.
  void export_arrow_stream(ArrowArrayStream& out) &&;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace rabbet
