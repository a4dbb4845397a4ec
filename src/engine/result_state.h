#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "base/pulse.h"
#include "engine/script_text.h"
#include "engine/statement_context.h"
#include "rabbet/result.h"

namespace rabbet {

struct RowBatch::Data {
  Batch batch;
  FunctionContext functions;
  std::shared_ptr<const ArrowBuffers> arrow;  // Null unless a task has laid it out.

  [[nodiscard]] const Vector& column(size_t index) const {
    if (index >= batch.columns.size()) {
      throw Error(ErrorKind::kInvalidInput, "the result has no column " + std::to_string(index));
    }
    return batch.columns[index];
  }
};

struct Result::State {
  ScriptText source;
  FunctionContext functions;
  std::vector<Field> fields;
  std::vector<ResultColumn> columns;
  uint64_t inserted_rows = 0;

  std::unique_ptr<Pulse> pulse;           // Null unless the statement is watched.
  std::shared_ptr<StatementMeter> meter;  // Null unless the statement is measured.
  // It stays after its last row, so that a program which is about to exit need not wait for it to be freed.
  std::unique_ptr<RunningQuery> query;
  bool finished = false;
  bool wants_total = false;
  std::optional<uint64_t> final_total;  // Of a query that has been closed.
  std::exception_ptr error;

  // Stops the query, if there is one, and has the meter take its snapshot. Requires a meter.
  std::shared_ptr<const Snapshot> end_measurement();

  [[nodiscard]] std::optional<uint64_t> total_rows() const {
    return wants_total && query ? query->total_rows() : final_total;
  }
};

}  // namespace rabbet
