#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "engine/script_text.h"
#include "engine/statement_context.h"
#include "rabbet/result.h"

namespace rabbet {

struct RowBatch::Data {
  Batch batch;
  FunctionContext functions;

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

  std::shared_ptr<StatementMeter> meter;  // Null unless the statement is measured.
  // It stays after its last row, so that a program which is about to exit need not wait for it to be freed.
  std::unique_ptr<RunningQuery> query;
  bool finished = false;
  bool wants_total = false;
  std::exception_ptr error;

  // Stops the query, if there is one, and has the meter take its snapshot. Requires a meter.
  std::shared_ptr<const Snapshot> end_measurement();

  [[nodiscard]] std::optional<uint64_t> total_rows() const {
    return wants_total && query ? query->total_rows() : std::nullopt;
  }
};

}  // namespace rabbet
