#include "rabbet/result.h"

#include "engine/cells.h"
#include "engine/result_state.h"
#include "engine/statement_meter.h"
#include "function/cast.h"

namespace rabbet {

size_t RowBatch::size() const { return data_->batch.rows; }

Cell RowBatch::cell(size_t row, size_t column) const {
  return as_errors([&] {
    if (row >= size()) throw Error(ErrorKind::kInvalidInput, "the batch has no row " + std::to_string(row));
    return to_cell(data_->column(column).value(row));
  });
}

TextColumn RowBatch::text(size_t column) const {
  return as_errors([&] {
    const auto spelled = std::make_shared<const Vector>(spell(data_->column(column), data_->functions));
    const auto* strings = spelled->data<StringView>();
    const uint8_t* validity = spelled->validity();
    TextColumn text;
    text.text_ = spelled;
    const size_t rows = size();
    text.cells_.reserve(rows);
    for (size_t row = 0; row < rows; ++row) {
      text.cells_.push_back(validity == nullptr || validity[row] != 0 ? strings[row].view()
                                                                      : std::string_view());
    }
    return text;
  });
}

Result::Result(std::unique_ptr<State> state) : state_(std::move(state)) {
  for (const Field& field : state_->fields) {
    state_->columns.push_back({field.name, field.type.name(), field.type.is_numeric()});
  }
}

Result::Result(Result&&) noexcept = default;
Result& Result::operator=(Result&&) noexcept = default;
Result::~Result() = default;

const std::vector<ResultColumn>& Result::columns() const { return state_->columns; }
std::optional<uint64_t> Result::total_rows() const { return state_->total_rows(); }
uint64_t Result::inserted_rows() const { return state_->inserted_rows; }

std::optional<RowBatch> Result::next() {
  if (state_->error) std::rethrow_exception(state_->error);
  if (!state_->query || state_->finished) return std::nullopt;
  return as_errors([&] {
    std::optional<RowBatch> rows;
    try {
      const Pulse::Scope pulse(state_->pulse.get());
      state_->source.reporting_errors([&] {
        std::shared_ptr<const ArrowBuffers> arrow;
        std::optional<Batch> batch = state_->query->next(&arrow);
        if (!batch) return;
        rows = RowBatch(
            std::make_shared<RowBatch::Data>(std::move(*batch), state_->functions, std::move(arrow)));
      });
    } catch (const Error&) {
      state_->error = std::current_exception();
      state_->query.reset();
      if (state_->meter) state_->end_measurement();
      throw;
    }
    state_->finished = !rows;
    if (!rows && state_->meter) state_->end_measurement();
    return rows;
  });
}

std::shared_ptr<const Snapshot> Result::snapshot() {
  if (!state_->meter) return nullptr;
  return as_errors([&] {
    if (state_->query && !state_->finished && !state_->meter->is_finished()) {
      state_->error = std::make_exception_ptr(
          Error(ErrorKind::kInterrupted, "the query was stopped to take its snapshot"));
    }
    return state_->end_measurement();
  });
}

std::shared_ptr<const Snapshot> Result::State::end_measurement() {
  if (query && !meter->is_finished()) query->stop();
  return meter->finish(/*complete=*/!error, total_rows());
}

void Result::close() {
  if (!state_->query) return;
  as_errors([&] {
    if (!state_->finished && !state_->error) {
      state_->error = std::make_exception_ptr(Error(ErrorKind::kInterrupted, "the result has been closed"));
    }
    if (state_->meter) state_->end_measurement();
    state_->final_total = state_->total_rows();
    state_->query.reset();
  });
}

}  // namespace rabbet
