#include "rabbet/result.h"

#include <cerrno>

#include "engine/cells.h"
#include "engine/result_state.h"
#include "engine/statement_meter.h"
#include "function/cast.h"
#include "vector/arrow.h"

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

void RowBatch::export_arrow(ArrowArray& out) const {
  as_errors([&] { export_arrow_batch(data_->batch, out); });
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
      state_->source.reporting_errors([&] {
        std::optional<Batch> batch = state_->query->next();
        if (batch) rows = RowBatch(std::make_shared<RowBatch::Data>(std::move(*batch), state_->functions));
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

void Result::export_arrow_schema(ArrowSchema& out) const {
  as_errors([&] { export_arrow_fields(state_->fields, state_->functions.timezone, out); });
}

namespace {

// What lies behind an ArrowArrayStream, whose callbacks report failure by a number.
struct ArrowStream {
  Result result;
  std::exception_ptr error;
  const char* message = "";  // In `error`, since a copy could fail.

  static ArrowStream& of(ArrowArrayStream* stream) {
    return *static_cast<ArrowStream*>(stream->private_data);
  }

  template <typename Work>
  static int attempt(ArrowArrayStream* stream, const Work& work) noexcept {
    try {
      work(of(stream).result);
      return 0;
    } catch (const std::exception& error) {
      of(stream).error = std::current_exception();
      of(stream).message = error.what();
      return EIO;
    }
  }
};

}  // namespace

void Result::export_arrow_stream(ArrowArrayStream& out) && {
  out.private_data = as_errors([&] { return new ArrowStream{std::move(*this)}; });
  out.get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
    return ArrowStream::attempt(stream, [&](Result& result) { result.export_arrow_schema(*schema); });
  };
  out.get_next = [](ArrowArrayStream* stream, ArrowArray* array) {
    return ArrowStream::attempt(stream, [&](Result& result) {
      *array = {};  // A released array marks the end.
      if (const auto batch = result.next()) batch->export_arrow(*array);
    });
  };
  out.get_last_error = [](ArrowArrayStream* stream) { return ArrowStream::of(stream).message; };
  out.release = [](ArrowArrayStream* stream) {
    delete &ArrowStream::of(stream);
    stream->release = nullptr;
  };
}

}  // namespace rabbet
